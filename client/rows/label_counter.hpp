#pragma once

#include <mutex>

#include "client/rows/labels.hpp"
#include "client/rows/row_table.hpp"
#include "client/store/recently_used.hpp"

namespace mkfan {

/// Counts the labels of runs' `ok` rows, and reads each row once, however often a live run is asked about.
/// Thread-safe.
class label_counter {
public:
  /// `label_tally::document`, and `complete`: a long table is read over several calls.
  [[nodiscard]] value_map count(row_table& table);

private:
  struct counted_table {
    std::string id;  ///< The table's identity.
    std::mutex mutex;
    label_tally tally;
    std::vector<bool> is_counted;  ///< For each row. One that has finished changes only with the identity.
  };

  static constexpr std::size_t tables_kept = 16;

  recently_used<counted_table, tables_kept> tables_;
};

}  // namespace mkfan
