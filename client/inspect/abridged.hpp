#pragma once

#include <cstdint>

#include "runtime/value/list.hpp"

namespace mkfan {

/// What is kept of each text, and of each list.
struct abridgement {
  std::size_t chars = SIZE_MAX;
  std::size_t items = SIZE_MAX;
};

/// What a cell of a table can show.
inline constexpr abridgement for_a_cell{.chars = 400, .items = 10};

/// The value wholly in memory, with its chunked lists read as far as a reader could want them. What is cut
/// ends in "…".
[[nodiscard]] value abridged(const value& content, chunk_source& chunks, abridgement most = {});

}  // namespace mkfan
