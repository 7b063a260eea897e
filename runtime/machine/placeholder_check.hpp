#pragma once

#include <set>
#include <string>
#include <vector>

#include "runtime/base/diagnostic.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

/// Watches a list's rows go by, to find the placeholders under `item` that none of them provides:
/// a typo would otherwise be paid for on every row. Pure; free once each has been seen.
class placeholder_check {
public:
  /// `paths` are as written between the braces: `item.customer.name`. Other roots are ignored.
  explicit placeholder_check(const std::vector<std::string>& paths);

  void observe(const value& row);
  /// One error for each such placeholder, placed at `input`. None when there was no row.
  [[nodiscard]] std::vector<diagnostic> findings(const location& input) const;

private:
  struct unseen {
    std::vector<std::string> keys;
    std::size_t reached = 1;           ///< The keys before this one were found in some row.
    std::set<std::string> neighbours;  ///< What those rows had in its place.

    /// Whether `row` provides it.
    bool look_in(const value& row);
    [[nodiscard]] std::string remedy() const;
  };

  std::vector<unseen> unseen_;
  bool any_row_ = false;
};

}  // namespace mkfan
