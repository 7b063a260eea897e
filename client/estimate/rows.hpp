#pragma once

#include <vector>

#include "runtime/interpreter/plan.hpp"

/// Long lists by the lengths of their rows.
namespace mkfan {

/// How much of an item a state reads.
struct row_size {
  std::size_t entries = 0;  ///< Of the lists inside it, which a sub-machine may fan out over.
  std::size_t bytes = 0;

  auto operator<=>(const row_size&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

[[nodiscard]] row_size size_read(const machine_state& state, const value& item, const run_rules& rules,
                                 chunk_source& chunks);

/// Rows within a tenth of one size. What its two ends take bounds what each of its rows does.
struct size_band {
  struct member {
    row_size size;
    std::size_t index = 0;
    value item;
  };

  std::size_t rows = 0;
  std::size_t distinct_rows = 0;  ///< By what the state reads of them.
  std::size_t total_bytes = 0;
  member smallest;
  member largest;
};

/// Reads `items` once, and holds eight bytes for each meanwhile. The number of bands grows with the logarithm
/// of the sizes.
[[nodiscard]] std::vector<size_band> size_bands(const machine_state& state, const value& items,
                                                const run_rules& rules, chunk_source& chunks);

/// The middle row of each of `count` equal parts of the list sorted by length, in the list's own order.
[[nodiscard]] value_list spread_by_length(const value& items, std::size_t count, chunk_source& chunks);

/// Adds `count` copies of `item` to a list, in little memory. No chunk holds two different items.
void append_copies(std::vector<chunk>& list, const value& item, std::size_t count);
/// Whether the chunk is at hand, and all its items are equal.
[[nodiscard]] bool holds_copies(const chunk& part);

/// Whether the list has a stored chunk, which no list of stand-ins has.
[[nodiscard]] bool is_stored(const value& list);
/// The same for equal values. It loads no chunk.
[[nodiscard]] std::uint64_t digest(const value& content, std::uint64_t seed = 0);

}  // namespace mkfan
