#include "client/launch/stored_options.hpp"

#include <cmath>
#include <filesystem>

#include "base/os/clock.hpp"
#include "base/os/host_name.hpp"
#include "runtime/schedule/cost.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

std::string absolute(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

std::uint64_t whole_ms(double seconds) {
  return static_cast<std::uint64_t>(std::llround(seconds * 1000));
}

run_rules with_options(run_rules rules, const run_options& given) {
  if (given.budget) {
    rules.top_budget = given.budget->steps;
    rules.auto_budget = !given.budget->steps;
  }
  if (given.halt_on_truncate) {
    rules.halt_on_truncate = given.halt_on_truncate;
  }
  rules.keep_empty = given.keep_empty.value_or(rules.keep_empty);
  rules.halt_on_untrusted_flow = given.halt_on_untrusted_flow.value_or(rules.halt_on_untrusted_flow);
  rules.on_overflow = given.on_overflow.value_or(rules.on_overflow);
  rules.value_chars = static_cast<std::size_t>(given.value_chars.value_or(rules.value_chars));
  rules.split_chars = static_cast<std::size_t>(given.split_chars.value_or(rules.split_chars));
  rules.judge_fallback = rules.judge_fallback || given.judge_fallback;
  rules.guards.compat = rules.guards.compat || given.compat;
  if (given.hitl && !rules.suspend_on_escalate) {
    rules.suspend_on_escalate = true;
    rules.asks_in_branches = given.asks_in_branches;
  }
  rules.suspend_on_budget = rules.suspend_on_budget || given.suspend_on_budget || !given.checkpoint.empty();
  return rules;
}

}  // namespace

void apply_output_options(const output_options& given, pb::Options& stored) {
  if (stored.host() != host_name()) {
    stored.clear_output();
    stored.clear_checkpoint();
    stored.clear_config();
    stored.clear_project();
    stored.clear_workspace();
    stored.set_host(host_name());
  }
  if (!given.output.empty()) {
    stored.set_output(absolute(given.output));
  }
  if (!given.output_states.empty() || !given.explode.empty()) {
    stored.mutable_output_states()->Assign(given.output_states.begin(), given.output_states.end());
    stored.set_explode(given.explode);
  }
  stored.set_raw_cells(stored.raw_cells() || given.raw_cells);
  if (!given.checkpoint.empty()) {
    stored.set_checkpoint(absolute(given.checkpoint));
  }
  if (given.with_trace) {
    stored.set_omit_trace(!*given.with_trace);
  }
}

void apply_options(const run_options& given, pb::Options& stored) {
  apply_output_options(given, stored);
  *stored.mutable_rules() = encode_rules(with_options(decode_rules(stored.rules()), given));
  if (!given.config.empty()) {
    stored.set_config(absolute(given.config));
  }
  if (!given.workspace.empty()) {
    stored.set_workspace(absolute(given.workspace));
  }
  stored.set_allow_write(stored.allow_write() || given.allow_write);
  if (!decode_guards(stored.rules()).has(guard::token_ledger) && given.max_tokens) {
    stored.set_cost_budget(*given.max_tokens);
  }
}

pb::Limits encode_limits(const run_limits& given) {
  pb::Limits limits;
  if (given.max_tokens) {
    limits.set_max_tokens(*given.max_tokens);
  }
  if (given.max_usd) {
    limits.set_max_nano_usd(std::llround(*given.max_usd * nanos_per_usd));
  }
  if (given.concurrency) {
    limits.set_concurrency(static_cast<std::uint64_t>(*given.concurrency));
  }
  if (given.rpm) {
    limits.set_rpm(*given.rpm);
  }
  if (given.tpm) {
    limits.set_tpm(*given.tpm);
  }
  if (given.retries) {
    limits.set_retries(static_cast<std::uint32_t>(*given.retries));
  }
  if (given.timeout_seconds) {
    limits.set_timeout_ms(whole_ms(*given.timeout_seconds));
  }
  if (given.patience_seconds) {
    limits.set_patience_ms(whole_ms(*given.patience_seconds));
  }
  if (given.max_failures) {
    const auto* share = std::get_if<percentage>(&*given.max_failures);
    share != nullptr ? limits.set_max_failure_percent(share->of_all)
                     : limits.set_max_failures(static_cast<std::uint64_t>(std::get<0>(*given.max_failures)));
  }
  return limits;
}

pb::Limits limits_of(const run_options& given, const pb::Options& stored) {
  pb::Limits limits = encode_limits(given);
  if (given.cache) {
    limits.set_cache(*given.cache);
  }
  if (given.prefix_cache) {
    limits.set_prefix_cache(*given.prefix_cache);
  }
  if (given.pack) {
    limits.set_pack(static_cast<std::uint32_t>(*given.pack));
  }
  if (given.batch) {
    limits.set_batch(*given.batch);
    limits.set_batches_until_ms(0);
  }
  if (given.deadline) {
    limits.set_batches_until_ms(to_ms(clock_now() + *given.deadline / 2));
  }
  if (!decode_guards(stored.rules()).has(guard::token_ledger)) {
    limits.clear_max_tokens();
  }
  return limits;
}

}  // namespace mkfan
