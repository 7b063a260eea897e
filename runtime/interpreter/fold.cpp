#include "runtime/interpreter/fold.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/interpreter/text_cutter.hpp"

namespace mkfan {
namespace {

/// However short the parts of a split row are, a merge needs room for several of their results.
constexpr std::size_t least_merge_chars = 4000;

value rows_in(const value& results) {
  if (is_results(results)) {
    return results;
  }
  std::vector<chunk> rows;
  for (const value& visit : results.items()) {
    const std::vector<chunk> more = chunks_of(is_results(visit) ? visit : value{value_list{visit}});
    rows.insert(rows.end(), more.begin(), more.end());
  }
  return chunked_list{std::move(rows)};
}

/// One row cannot be split, but the list that it is can.
value unwrapped(value rows, chunk_source& chunks) {
  while (list_size(rows) == 1) {
    value only = list_reader{rows, chunks}.at(0);
    if (!only.is_list()) {
      break;
    }
    rows = std::move(only);
  }
  return rows;
}

}  // namespace

bool holds_results(const value& content) {
  return is_results(content) || std::ranges::any_of(content.items(), is_results);
}

bool allows_folds(const run_rules& rules) {
  return rules.guards.has(guard::folds) && rules.on_overflow == overflow_policy::fold &&
         rules.value_chars != 0;
}

fold::fold(const state_site& site, std::string path, const value& results)
    : path_{std::move(path)},
      list_{site.holds(guard::folds_everywhere) ? unwrapped(rows_in(results), site.chunks)
                                                : rows_in(results)},
      items_{list_size(list_)},
      limit_{site.rules.value_chars} {}

fold::fold(const state_site& site, long_value split)
    : path_{std::move(split.path)},
      subject_{split.content.is_list() ? fold_subject::row_list : fold_subject::row_text},
      list_{std::move(split.content)},
      items_{list_size(list_)},
      limit_{std::max(site.rules.split_chars, least_merge_chars)},
      cutter_{site.rules.split_chars} {}

std::variant<std::monostate, group_request, outcome> fold::advance(const state_site& site,
                                                                   const fold_origin& origin,
                                                                   answer_queue& answers) {
  while (level_is_due_ || format_value(list_, site.chunks, limit_).cut) {
    group_request opening = origin();
    opening.label += fmt::format("~{}", levels_ + 1);
    const group_result* level = answers.peek_group(opening.label);
    if (level == nullptr) {
      return open_level(site, std::move(opening));
    }
    usage_ += level->usage;
    if (level->first_failure) {  // Going on would reduce only part of the rows.
      const outcome& first = *level->first_failure;
      outcome failed = failure(first.error, first.hint, first.reported_as);
      answers.pop();
      return failed;
    }
    list_ = level->results;
    calls_ += list_size(list_);
    truncated_by_ = truncated_by_.empty() ? level->truncated_by : truncated_by_;
    ++levels_;
    level_is_due_ = false;
    cutter_ = group_cutter{limit_};
    answers.pop();
  }
  return std::monostate{};
}

std::variant<std::monostate, group_request, outcome> fold::open_level(const state_site& site,
                                                                      group_request level) {
  value_list groups =
      list_.is_list() ? cutter_.cut(list_, site.chunks) : cut_text(list_.text(), cutter_.limit());
  // Demanding a tenth fewer at each level keeps the cost of the whole fold linear.
  if (levels_ > 0 && (cutter_.met_long_item() || groups.size() * 10 > list_size(list_) * 9)) {
    return failure("fold-stalled", stall_advice(site), error_kind::named);
  }
  level.shared.kind = plan_kind::fold;
  level.shared.fold_path = path_;
  level.shared.fold_of = subject_;
  level.shared.fold_list = list_;
  level.shared.fold_level = levels_ + 1;
  level.width = groups.size();
  level.items = std::move(groups);
  return level;
}

advice fold::stall_advice(const state_site& site) const {
  const std::string& state = site.state.name;
  const bool is_split = subject_ != fold_subject::results;
  if (limit_ < (is_split ? site.rules.split_chars : site.rules.value_chars)) {
    return advise("fold-stalled-by-model", {{"state", state}, {"chars", limit_}});
  }
  return is_split ? advise("split-stalled", {{"state", state}, {"chars", limit_}})
                  : advise("fold-stalled", {{"state", state}, {"chars", limit_}});
}

void fold::tighten(chunk_source& chunks) {
  limit_ = count_code_points(format_value(list_, chunks, limit_).text) / 2;
  level_is_due_ = true;
  cutter_ = group_cutter{limit_};
}

value fold::summary() const {
  return value_map{{"items", items_}, {"calls", calls_ + 1}, {"levels", levels_ + 1}};
}

}  // namespace mkfan
