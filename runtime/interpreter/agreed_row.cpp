#include "runtime/interpreter/agreed_row.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace mkfan {
namespace {

/// Has `change` see the outcome, if the row has come to it.
template <class Change>
request when_ended(request next, Change change) {
  if (auto* ended = std::get_if<outcome>(&next)) {
    change(*ended);
  }
  return next;
}

trial_answer answer_at(const value& results, std::size_t index, chunk_source& chunks) {
  return results.is_null() ? trial_answer{} : read_trial_answer(list_reader{results, chunks}.at(index));
}

request ask_for_sample(const trial_answer& cheap, const agreed_row::asker& ask) {
  if (cheap.is_dear) {
    return outcome{.result = to_value({.reply = cheap.reply, .is_dear = true})};
  }
  return when_ended(ask({}), [](outcome& ended) {
    ended.result = to_value({.reply = ended.status == run_status::done ? std::optional{ended} : std::nullopt,
                             .usage = ended.usage,
                             .is_dear = true});
  });
}

request decide(const state_site& site, const agreement_stage& stage, std::size_t row,
               const agreed_row::asker& ask) {
  const agreement_terms& terms = site.rules.agreement.value();
  const trial_answer cheap = answer_at(stage.cheap_answers, row, site.chunks);
  const auto place = std::ranges::lower_bound(stage.sampled, row);
  trial_answer dear = cheap.is_dear ? trial_answer{.reply = cheap.reply} : trial_answer{};
  row_decision made{row_decision::basis::escalated, site.state.tier};
  if (place != stage.sampled.end() && *place == row) {
    made.by = row_decision::basis::sampled;
    dear =
        answer_at(stage.sample_answers, static_cast<std::size_t>(place - stage.sampled.begin()), site.chunks);
  } else if (cheap.reply && !cheap.is_dear && rank_of_row(cheap.confidence, row, terms.seed) > stage.cutoff) {
    made = {row_decision::basis::accepted, terms.cheap.value_or(site.state.tier)};
  }
  // A sampled row that failed asks here, where its failure counts and a retry can redo it.
  const std::optional<outcome>& known = made.by == row_decision::basis::accepted ? cheap.reply : dear.reply;
  return when_ended(known ? request{*known} : ask({}), [&](outcome& ended) {
    ended.usage += cheap.usage;
    ended.usage += dear.usage;
    ended.decision = made;
  });
}

}  // namespace

request agreed_row::advance(const state_site& site, const agreement_stage& stage, std::size_t row,
                            reduction& work, const asker& ask) {
  if (stage.pass == agreement_pass::cheap) {
    return ask_cheaply(site.rules.agreement.value(), work, ask);
  }
  return stage.pass == agreement_pass::sample
             ? ask_for_sample(answer_at(stage.cheap_answers, row, site.chunks), ask)
             : decide(site, stage, row, ask);
}

request agreed_row::ask_cheaply(const agreement_terms& terms, reduction& work, const asker& ask) {
  for (; votes_ < terms.votes; work = {}) {
    // Its own variant, or the cache would give a sampled row its dear answer as the cheap one.
    request next = ask({.variant = fmt::format("cheap {} {}", votes_, terms.field),
                        .rated_field = terms.cheap ? std::optional{terms.field} : std::nullopt});
    auto* ended = std::get_if<outcome>(&next);
    if (ended == nullptr) {
      return next;
    }
    usage_ += ended->usage;
    const value part =
        ended->status == run_status::done ? compared_part(ended->result, terms.field) : value{};
    if (votes_++ > 0) {
      concurring_ += part == compared_part(first_["output"], terms.field) ? 1 : 0;
      continue;
    }
    if (part.is_null()) {
      outcome failed = ended->status == run_status::done
                           ? failure(fmt::format("the answer has no '{}' to compare",
                                                 terms.field.empty() ? "value" : terms.field))
                           : std::move(*ended);
      failed.result = to_value({.usage = usage_});
      failed.usage = usage_;
      return failed;
    }
    first_ = to_value({*ended, usage_, ended->logprob, !terms.cheap && !ended->was_packed && !work.folded()});
    notes_ = std::move(ended->notes);
    concurring_ = 1;
    if (ended->logprob || ended->was_packed || work.folded()) {
      break;
    }
  }
  trial_answer answer = read_trial_answer(first_);
  answer.usage = usage_;
  if (votes_ > 1) {
    answer.confidence = std::log(static_cast<double>(concurring_) / static_cast<double>(votes_));
  }
  return outcome{.result = to_value(answer), .usage = usage_, .notes = notes_};
}

}  // namespace mkfan
