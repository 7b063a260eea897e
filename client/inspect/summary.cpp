#include "client/inspect/summary.hpp"

#include <fmt/chrono.h>

#include "base/os/clock.hpp"
#include "client/inspect/agreement_document.hpp"
#include "client/inspect/batches_document.hpp"
#include "client/inspect/run_activity.hpp"
#include "client/inspect/run_question.hpp"
#include "client/inspect/task_fields.hpp"
#include "client/inspect/task_replay.hpp"
#include "runtime/interpreter/result_document.hpp"
#include "wire/codec/advice.hpp"
#include "wire/codec/enums.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/questions.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

/// In a stored text, " RUN" stands for the run's id.
std::string word_ending(const run_reader& reader, advice hint) {
  const std::string& run = reader.id();
  for (std::size_t at = 0; (at = hint.text.find(" RUN", at)) != std::string::npos; at += run.size() + 1) {
    hint.text.replace(at + 1, 3, run);
  }
  return reader.word(std::move(hint));
}

double dollars(std::int64_t nano_usd) {
  return static_cast<double>(nano_usd) / nanos_per_usd;
}

value_map rows_read(const pb::Manifest& manifest) {
  value_map by_key;
  for (const pb::Manifest::Input& list : manifest.inputs()) {
    if (list.has_rows()) {
      by_key.set(list.key(), list.rows());
    }
  }
  return by_key;
}

void add_savings(value_map& document, const run_state& state) {
  const pb::Limits& asked = state.head().limits();
  const pb::Usage& billed = state.money().billed();
  if (billed.has_saved() || asked.cache() || asked.pack() > 1 || asked.prefix_cache() || asked.batch()) {
    document.set("savings", value_map{{"cache", dollars(billed.saved().cache())},
                                      {"pack", dollars(billed.saved().pack())},
                                      {"prefix_cache", dollars(billed.saved().prefix_cache())},
                                      {"batch", dollars(billed.saved().batch())}});
  }
}

void add_counts(value_map& document, const run_state& state) {
  const pb::Tally totals = state.totals();
  const pb::Usage& billed = state.money().billed();
  document.set("usage", usage_document(tokens_of(billed)));
  document.set("run", state.head().manifest().run());
  const std::uint64_t waiting = count_waiting_rows(state);
  value_map branches{{"total", totals.top_total()},
                     {"ok", totals.top_ok()},
                     {"failed", totals.top_failed()},
                     {"pending", totals.top_total() - totals.top_ok() - totals.top_failed() - waiting}};
  if (waiting > 0) {
    branches.set("waiting", waiting);
  }
  document.set("branches", std::move(branches));
  if (const value_map read = rows_read(state.head().manifest()); !read.empty()) {
    document.set("rows_read", read);
  }
  document.set("failures", totals.failures());
  const std::vector<std::string> warnings = warnings_of(state);
  document.set("warnings", value_list{warnings.begin(), warnings.end()});
  if (const std::optional<double> spent = cost_usd(state)) {
    document.set("cost_usd", *spent);
    if (const std::string& date = state.head().pin().catalogue(); !date.empty()) {
      document.set("prices_of", date);
    }
    add_savings(document, state);
  }
  if (const cost unknown = state.money().unconfirmed(); unknown.tokens > 0) {
    document.set("unconfirmed",
                 value_map{{"tokens", unknown.tokens},
                           {"cost_usd", cost_usd(state) ? value{dollars(unknown.nano_usd)} : value{}}});
  }
  if (state.head().limits().cache()) {
    document.set("cache_hits", totals.cache_hits());
  }
}

value_map allowance(std::int64_t used, std::optional<std::int64_t> limit) {
  return {{"used", used},
          {"limit", limit ? value{*limit} : value{}},
          {"remaining", limit ? value{std::max<std::int64_t>(0, *limit - used)} : value{}}};
}

/// A result's `limits`, as mklang has them.
value_map allowances(const run_state& state, const outcome& ended) {
  const pb::Head& head = state.head();
  const token_usage billed = tokens_of(state.money().billed());
  value_map tokens =
      allowance(billed.total(), head.options().has_cost_budget() ? std::optional{head.options().cost_budget()}
                                : head.limits().has_max_tokens() ? std::optional{head.limits().max_tokens()}
                                                                 : std::nullopt);
  tokens.set("input", billed.input);
  tokens.set("output", billed.output);
  return {{"steps", ended.step_budget > 0 ? value{allowance(ended.steps, ended.step_budget)} : value{}},
          {"tokens", std::move(tokens)}};
}

value_list failure_groups(const run_reader& reader) {
  const pb::Tally totals = reader.state().totals();
  value_list groups;
  for (const pb::Tally::Entry& cause : totals.causes()) {
    groups.emplace_back(
        value_map{{"cause", cause.name()},
                  {"count", cause.count()},
                  {"hint", unless_empty(reader.word(decode_hint(cause)))},
                  {"examples", value_list{cause.examples().begin(), cause.examples().end()}}});
  }
  std::stable_sort(groups.begin(), groups.end(), [](const value& a, const value& b) {
    return a["count"].integer_or(0) > b["count"].integer_or(0);
  });
  return groups;
}

void add_question(value_map& document, run_reader& reader) {
  if (const std::optional<run_question> asked = question_of(reader)) {
    document.set("ask", asked->ask ? value{*asked->ask} : value{});
    document.set("reply_to", asked->reply_to);
    document.set("question_id", asked->id);
    document.set("about", subject_of_question(reader));
  }
}

}  // namespace

std::string_view run_standing::name() const {
  return status ? to_string(*status) : "running";
}

run_standing standing_of(run_reader& reader, bool live) {
  const pb::Head& head = reader.head();
  if (!head.ended() && live) {
    return {};
  }
  if (head.has_stop()) {
    return {decode_enum(head.stop().status()), head.stop().error(),
            word_ending(reader, decode_hint(head.stop()))};
  }
  if (!head.has_root()) {
    return {run_status::suspended, interrupted_error, reader.word(advise("resume"))};
  }
  const pb::Outcome& ended = head.root().first_failure().outcome();
  return {decode_enum(ended.status()), ended.error(), word_ending(reader, decode_hint(ended))};
}

std::optional<double> cost_usd(const run_state& state) {
  const pb::Pin& pin = state.head().pin();
  const pb::Usage& billed = state.money().billed();
  const std::int64_t tokens = tokens_of(billed).total();
  // A run from before the catalogue has no count of priced tokens, and had prices only from its config.
  const bool is_known =
      billed.priced_tokens() == tokens ? tokens > 0 || pin.priced() : pin.priced() && pin.catalogue().empty();
  return is_known ? std::optional{dollars(billed.nano_usd())} : std::nullopt;
}

std::vector<std::string> warnings_of(const run_state& state) {
  const pb::Head& head = state.head();
  std::vector<std::string> warnings{head.manifest().warnings().begin(), head.manifest().warnings().end()};
  if (head.pin().simulated()) {
    warnings.push_back(
        fmt::format("provider '{}' is simulated: no model wrote these replies", head.pin().provider()));
  }
  const pb::Tally totals = state.totals();
  for (const pb::Tally::Entry& cut : totals.cuts()) {
    warnings.push_back(
        fmt::format("{} was cut to fit {} time{}", cut.name(), cut.count(), cut.count() == 1 ? "" : "s"));
  }
  for (const pb::Tally::Entry& note : totals.notes()) {
    warnings.push_back(
        fmt::format("{} ({} time{})", note.name(), note.count(), note.count() == 1 ? "" : "s"));
  }
  if (const pb::Usage& billed = state.money().billed(); head.pin().priced() && !cost_usd(state)) {
    warnings.push_back(
        fmt::format("{} tokens were billed before a price was known, so the cost is unknown, and a cap on it "
                    "leaves them out",
                    tokens_of(billed).total() - billed.priced_tokens()));
  }
  if (head.ended() && state.batching().has_open_batch()) {
    warnings.emplace_back(
        "batches are still open at the provider, and will be billed: resume the run to collect them, or "
        "cancel it");
  }
  const auto has_left_a_batch = [](const auto& each) {
    return each.second.is_ready() && each.second.has_target();
  };
  if (head.ended() && std::ranges::any_of(state.batching().lots(), has_left_a_batch)) {
    warnings.emplace_back(
        "rows that waited for a batch are still pending, though its finished lines are stored: "
        "resume the run to get them, and none is bought again");
  }
  if (const cost unknown = state.money().unconfirmed(); unknown.tokens > 0) {
    warnings.push_back(fmt::format(
        "up to {} more tokens may have been billed for calls that were lost or timed out; they count "
        "against a cap",
        unknown.tokens));
  }
  return warnings;
}

std::string iso_time(std::int64_t unix_ms) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(unix_ms / 1000)));
}

value limits_document(const pb::Limits& limits) {
  const auto if_set = [](bool is_set, value content) { return is_set ? std::move(content) : value{}; };
  return value_map{
      {"concurrency", if_set(limits.has_concurrency(), limits.concurrency())},
      {"max_tokens", if_set(limits.has_max_tokens(), limits.max_tokens())},
      {"max_cost_usd", if_set(limits.has_max_nano_usd(), dollars(limits.max_nano_usd()))},
      {"rpm", if_set(limits.rpm() > 0, limits.rpm())},
      {"tpm", if_set(limits.tpm() > 0, limits.tpm())},
      {"retries", if_set(limits.has_retries(), limits.retries())},
      {"timeout_seconds", if_set(limits.has_timeout_ms(), static_cast<double>(limits.timeout_ms()) / 1000)},
      {"max_failures", if_set(limits.has_max_failures(), limits.max_failures())},
      {"max_failure_percent", if_set(limits.has_max_failure_percent(), limits.max_failure_percent())}};
}

value_map snapshot_document(run_reader& reader, bool live, const absentees& absent) {
  const pb::Head& head = reader.head();
  const run_standing standing = standing_of(reader, live);
  const run_activity activity{reader.run(), !standing.status, absent, clock_now()};
  value_map document{{"run", reader.id()},
                     {"machine", head.manifest().machine()},
                     {"status", standing.name()},
                     {"error", unless_empty(standing.error)},
                     {"hint", unless_empty(standing.hint)},
                     {"created", iso_time(head.manifest().created_ms())},
                     {"updated", iso_time(reader.run().updated_ms)},
                     {"seconds", activity.seconds()},
                     {"provider", unless_empty(head.pin().provider())}};
  const open_group* leading = leading_group(reader.state());
  document.set("progress", leading == nullptr ? value{}
                                              : value_map{{"state", leading->header().path()},
                                                          {"done", leading->finished_count()},
                                                          {"total", leading->header().width()}});
  add_counts(document, reader.state());
  document.set("calls", reader.state().money().billed().replies());
  document.set("failure_groups", failure_groups(reader));
  document.set("limits", limits_document(head.limits()));
  add_question(document, reader);
  activity.add_to(document);
  if (value agreement = settled_agreement(reader); !agreement.is_null()) {
    document.set("agreement", std::move(agreement));
  }
  if (const std::optional<list_sample> drawn = reader.sample()) {
    document.set("sample", drawn->document());
  }
  if (head.limits().has_batch()) {
    add_batches(document, reader.state().batching());
  }
  return document;
}

outcome outcome_of(run_reader& reader) {
  const run_standing standing = standing_of(reader, false);
  group_view root = reader.root();
  outcome ended;
  if (reader.head().has_root() && !reader.head().has_stop()) {
    ended = decode_outcome(root.whole_row(0).value().outcome());
  } else {
    const task_replay replayed{reader.task(root, 0), reader.content()};
    const machine_run& top = *replayed.machine();
    ended = standing.error == cost_exhausted_error
                ? top.out_of_budget(standing.status.value(), standing.error)
                : top.interrupted(standing.status.value(), standing.error);
    ended.waiting_for.reset();
  }
  ended.hint = standing.hint;
  return ended;
}

value_map result_of(run_reader& reader, const outcome& ended, bool with_trace) {
  value_map document;
  for (const auto& [key, content] : result_document(ended)) {
    if (with_trace || key != "trace") {
      document.set(key, content);
    }
  }
  const value_list causes = failure_groups(reader);
  if (const std::string hint = ended.status == run_status::done && !causes.empty()
                                   ? causes.front()["hint"].text()
                                   : reader.word(ended.hint);
      !hint.empty()) {
    document.set("hint", hint);
  }
  add_counts(document, reader.state());
  if (const std::optional<list_sample> drawn = reader.sample()) {
    document.set("sample", drawn->document());
  }
  if (value agreement = agreement_document(reader); !agreement.is_null()) {
    document.set("agreement", std::move(agreement));
  }
  document.set("limits", allowances(reader.state(), ended));
  return document;
}

}  // namespace mkfan
