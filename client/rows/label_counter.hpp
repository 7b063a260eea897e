#pragma once

#include <list>
#include <mutex>

#include "client/rows/labels.hpp"
#include "client/rows/row_table.hpp"

namespace mkfan {

/// Counts the labels of runs' `ok` rows, and reads each row once, however often a live run is asked about.
/// Thread-safe.
class label_counter {
public:
  /// `label_tally::document`, and `complete`: a long table is read over several calls.
  [[nodiscard]] value_map count(row_table& table);

private:
  struct counted_table {
    std::string identity;
    std::mutex mutex;
    label_tally tally;
    std::vector<bool> is_counted;  ///< For each row. One that has finished changes only with the identity.
  };

  [[nodiscard]] std::shared_ptr<counted_table> known(const row_table& table);

  std::mutex mutex_;
  std::list<std::shared_ptr<counted_table>> tables_;  ///< The most recent first.
};

}  // namespace mkfan
