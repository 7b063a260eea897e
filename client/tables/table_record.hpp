#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

/// One row of a table as it stands in the file.
struct table_record {
  std::size_t line = 0;  ///< Where it starts.
  std::vector<std::string> cells;
  value_list typed;  ///< The same cells, where the format has types.

  /// How many cells are not blank.
  [[nodiscard]] std::size_t filled() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(cells, [](const std::string& cell) { return !trim_start(cell).empty(); }));
  }
};

}  // namespace mkfan
