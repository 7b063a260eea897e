#pragma once

#include <functional>

#include "runtime/interpreter/group_cutter.hpp"
#include "runtime/interpreter/requests.hpp"
#include "runtime/interpreter/split.hpp"

/// A fold runs one prompt over consecutive parts of a list that is too long for it, then over the results,
/// level by level, until what is left fits.
namespace mkfan {

/// Whether the value is a fan-out's results, or the list of them that `accumulate` makes.
[[nodiscard]] bool holds_results(const value& content);
/// Whether the rules fold results that do not fit.
[[nodiscard]] bool allows_folds(const run_rules& rules);

/// Gives the plan and the label that a fold's levels start from. It is seldom called.
using fold_origin = std::function<group_request()>;

class fold {
public:
  /// Of the rows in `results`, which stand in the prompt at `path`. @pre `holds_results(results)`
  fold(const state_site& site, std::string path, const value& results);
  /// Of a part of one row, whose first level has groups of `split_chars`.
  fold(const state_site& site, long_value split);

  /// The next level; a failure; or nothing, once `remainder` fits.
  [[nodiscard]] std::variant<std::monostate, group_request, outcome> advance(const state_site& site,
                                                                             const fold_origin& origin,
                                                                             answer_queue& answers);
  /// Takes another level, with groups half as long as `remainder`, which the model could not read.
  /// @pre `can_split()`
  void tighten(chunk_source& chunks);
  [[nodiscard]] bool can_split() const { return list_size(list_) > 1; }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] fold_subject subject() const { return subject_; }
  /// For a dry run, in place of the levels.
  [[nodiscard]] skipped_fold skipped() const { return {list_, subject_, cutter_.limit(), limit_}; }
  [[nodiscard]] const value& remainder() const { return list_; }
  [[nodiscard]] token_usage usage() const { return usage_; }
  [[nodiscard]] const std::string& truncated_by() const { return truncated_by_; }
  [[nodiscard]] std::size_t items_read() const { return cutter_.items_read(); }
  /// For the step. It counts the last call, which the fold's owner makes itself.
  [[nodiscard]] value summary() const;

private:
  [[nodiscard]] std::variant<std::monostate, group_request, outcome> open_level(const state_site& site,
                                                                                group_request level);
  [[nodiscard]] advice stall_advice(const state_site& site) const;

  std::string path_;
  fold_subject subject_ = fold_subject::results;
  value list_;
  std::size_t items_;
  std::size_t limit_;
  bool level_is_due_ = true;
  std::size_t calls_ = 0;
  std::int64_t levels_ = 0;
  token_usage usage_;
  std::string truncated_by_;
  group_cutter cutter_{limit_};
};

}  // namespace mkfan
