#include "runtime/interpreter/reduction.hpp"

#include <fmt/format.h>

namespace mkfan {
namespace {

std::optional<fold> longest_results(const state_site& site, const scope& names) {
  std::optional<fold> longest;
  std::size_t most_bytes = 0;
  for (const placeholder& name : site.state.prompt.placeholders) {
    const std::size_t bytes = holds_results(names[name])
                                  ? format_value(names[name], site.chunks, site.rules.value_chars).text.size()
                                  : 0;
    if (bytes > most_bytes) {
      most_bytes = bytes;
      longest.emplace(site, name.path, names[name]);
    }
  }
  return longest;
}

}  // namespace

reduction::progress reduction::advance(const state_site& site, scope names, execution_notes notes,
                                       const fold_origin& origin, answer_queue& answers) {
  if (too_long_ && !make_room(site, names)) {
    return conclude(site, *too_long_);
  }
  if (!fold_ && notes.part == wording::fold_part::none) {
    if (std::optional<long_value> split = find_split(site, names)) {
      fold_.emplace(site, *std::move(split));
    }
  }
  if (std::optional<outcome> refused = fold_ ? std::nullopt : fold_long_results(site, names)) {
    return *std::move(refused);
  }
  if (fold_ && site.rules.dry_run) {
    names.replace(fold_->path(),
                  format_value(fold_->remainder(), site.chunks, fold_->skipped().first_limit).text);
  } else if (fold_) {
    auto level = fold_->advance(site, origin, answers);
    if (auto* opening = std::get_if<group_request>(&level)) {
      opening->shared.folds_partials = notes.part == wording::fold_part::partial_results;
      return std::move(*opening);
    }
    if (auto* failed = std::get_if<outcome>(&level)) {
      return conclude(site, std::move(*failed));
    }
    names.replace(fold_->path(), fold_->remainder());
    notes.subject = fold_->subject();
    notes.part =
        wording::is_partial(notes.part) ? wording::fold_part::partial_results : wording::fold_part::last;
  }
  progress next = advance_unfolded(site, names, notes, answers);
  if (auto* ended = std::get_if<outcome>(&next)) {
    if (!execution_.was_too_long()) {
      return conclude(site, std::move(*ended));
    }
    too_long_ = std::move(*ended);
    return advance(site, std::move(names), std::move(notes), origin, answers);
  }
  if (fold_ && site.rules.dry_run) {
    std::get<call_request>(next).unfolded = fold_->skipped();
  }
  return next;
}

reduction::progress reduction::advance_unfolded(const state_site& site, const scope& names,
                                                const execution_notes& notes, answer_queue& answers) {
  return std::visit([](auto next) -> progress { return next; },
                    execution_.advance(site, names, notes, answers));
}

/// Starts the fold that the prompt needs, if any; or gives the failure of a prompt that cannot be folded.
std::optional<outcome> reduction::fold_long_results(const state_site& site, const scope& names) {
  const run_rules& rules = site.rules;
  if (!site.holds(guard::folds) || rules.on_overflow == overflow_policy::clip || rules.value_chars == 0) {
    return std::nullopt;
  }
  std::optional<fold> needed;
  for (const placeholder& name : site.state.prompt.placeholders) {
    if (!holds_results(names[name]) || (needed && needed->path() == name.path) ||
        !format_value(names[name], site.chunks, rules.value_chars).cut) {
      continue;
    }
    fold candidate{site, name.path, names[name]};
    const std::size_t count = list_size(candidate.remainder());
    if (rules.on_overflow == overflow_policy::halt) {
      return prompt_overflow(
          advise("results-overflow", {{"count", count}, {"list", name.path}, {"chars", rules.value_chars}}));
    }
    if (needed && (candidate.can_split() || !site.holds(guard::folds_everywhere))) {
      return prompt_overflow(advise(
          "two-lists-overflow",
          {{"count", count}, {"list", name.path}, {"chars", rules.value_chars}, {"other", needed->path()}}));
    }
    if (candidate.can_split()) {
      needed = std::move(candidate);
    }
  }
  fold_ = std::move(needed);
  return std::nullopt;
}

/// Folds further, or begins to fold the longest results in the prompt. False if that cannot help.
bool reduction::make_room(const state_site& site, scope names) {
  std::optional<fold> longest = fold_ ? fold_ : longest_results(site, names);
  if (!allows_folds(site.rules) || !longest || !longest->can_split()) {
    return false;
  }
  // When the rest of the prompt is what does not fit, every group would be halved down to single rows.
  constexpr std::size_t least_share = 8;
  names.replace(longest->path(), longest->remainder());
  if (format_value(longest->remainder(), site.chunks, 0).text.size() * least_share <
      renderer{site}.prompt(site.state.prompt, names).text().size()) {
    return false;
  }
  longest->tighten(site.chunks);
  fold_ = std::move(longest);
  wasted_ += std::exchange(too_long_, {})->usage;
  execution_ = {};
  return true;
}

outcome reduction::conclude(const state_site& site, outcome ended) const {
  if (fold_ && (ended.status == run_status::done || site.holds(guard::folds_everywhere))) {
    ended.usage += fold_->usage();
    ended.usage += wasted_;
    ended.truncated_by = ended.truncated_by.empty() ? fold_->truncated_by() : ended.truncated_by;
  }
  return ended;
}

}  // namespace mkfan
