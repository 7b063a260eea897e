#pragma once

#include "runtime/value/value.hpp"

/// The language leaves a text in the place of a failed branch.
namespace mkfan {

inline constexpr std::string_view failed_row_mark = "[branch-error: ";

[[nodiscard]] inline value failed_row(const std::string& error) {
  return std::string{failed_row_mark} + error + "]";
}

/// @pre `row` is one of a fan-out's results.
[[nodiscard]] inline bool is_failed_row(const value& row) {
  return row.text().starts_with(failed_row_mark) && row.if_verbatim() == nullptr;
}

/// The result of a branch that did not fail, marked if it could be taken for one that did.
[[nodiscard]] inline value good_row(value result) {
  return is_failed_row(result) ? verbatim_text{result.text()} : std::move(result);
}

}  // namespace mkfan
