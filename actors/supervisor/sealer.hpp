#pragma once

#include "actors/supervisor/recorder.hpp"

/// Moves finished rows out of memory into pages, which is what keeps a supervisor's size flat.
namespace mkfan::supervising {

/// Seals the span that holds `index`, as far as it is full or can grow no more.
void seal_around(recorder& records, const open_group& group, std::uint64_t index);
/// Likewise, every span.
void seal_all(recorder& records, const open_group& group);

}  // namespace mkfan::supervising
