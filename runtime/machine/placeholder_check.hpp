#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "runtime/machine/item_fields.hpp"

namespace mkfan {

/// A header as a placeholder can name it: `Ticket ID` is `ticket_id`.
[[nodiscard]] std::string as_key(std::string_view name);

/// Watches a list's rows go by, to find the fields that none of them provides:
/// a typo would otherwise be paid for on every row. Pure; free once each has been seen.
class placeholder_check {
public:
  explicit placeholder_check(const std::vector<row_field>& fields);

  [[nodiscard]] bool has_seen_all() const { return unseen_.empty(); }
  void observe(const value& row);
  /// One error for each such placeholder, placed at `input`. None when there was no row.
  [[nodiscard]] std::vector<diagnostic> findings(const location& input) const;

private:
  struct unseen {
    row_field field;
    std::size_t reached = 0;           ///< The keys before this one were found in some row.
    std::set<std::string> neighbours;  ///< What those rows had in its place.

    /// Whether `row` provides it.
    bool look_in(const value& row);
    /// The placeholder that names the missing key: the callee's, or else the caller's.
    [[nodiscard]] std::string spelling() const;
    [[nodiscard]] std::string remedy() const;
  };

  std::vector<unseen> unseen_;
  bool any_row_ = false;
};

}  // namespace mkfan
