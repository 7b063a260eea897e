#include "client/launch/run_flags.hpp"

#include <cmath>
#include <filesystem>

#include "base/os/host_name.hpp"
#include "client/launch/driver.hpp"

namespace mkfan {
namespace {

constexpr double most_concurrency = 1'000'000;
constexpr double most_usd = 1e9;
constexpr double longest_timeout_seconds = 7 * 24 * 3600;
constexpr auto any_count = static_cast<std::uint64_t>(std::numeric_limits<std::int64_t>::max() / 4);

template <class Set>
option& add_count(option_list& options, std::string_view spelling, const char* help, Set set) {
  return options.add_custom(spelling, help, [set](const option& self, const std::string& text) {
    set(self.read_integer(text, any_count));
  });
}

template <class Set>
option& add_number(option_list& options, std::string_view spelling, const char* help, Set set) {
  return options.add_custom(
      spelling, help, [set](const option& self, const std::string& text) { set(self.read_number(text)); });
}

void read_max_failures(const option& self, const std::string& text, pb::Limits& limits) {
  if (!text.ends_with('%')) {
    limits.set_max_failures(static_cast<std::uint64_t>(self.read_integer(text, any_count)));
    return;
  }
  limits.set_max_failure_percent(self.read_number(text.substr(0, text.size() - 1)));
  if (limits.max_failure_percent() > 100) {
    self.refuse(text, "a count, or a percentage up to 100%");
  }
}

void add_rule_flags(option_list& options, run_flags& flags) {
  options.group("Rules");
  options
      .add_custom("--budget N|auto",
                  "The top machine's steps; auto adds each fan-out's width, in callees too",
                  [&flags](const option& self, const std::string& text) {
                    if (text != "auto" && text.find_first_not_of("0123456789") != std::string::npos) {
                      self.refuse(text, "a whole number of steps, or auto");
                    }
                    flags.budget = text == "auto" ? text : std::to_string(self.read_integer(text, any_count));
                  })
      .range(1);
  options
      .add_custom("--max-steps N", "The same as --budget N, as mklang spells it",
                  [&flags](const option& self, const std::string& text) {
                    flags.budget = std::to_string(self.read_integer(text, any_count));
                  })
      .range(1);
  options.add("--schema STATE=FILE", flags.schemas, "Check each output of a state against a JSON Schema")
      .file();
  options.add("--on-overflow WHAT", flags.on_overflow, "When a fan-out's results do not fit a prompt (fold)")
      .choices({"fold", "clip", "halt"});
  options.add("--prompt-value-chars N", flags.value_chars,
              "The size of a fold's groups, or of a clipped value (20000); 0 for neither");
  options.add("--on-truncate WHAT", flags.on_truncate, "When a reply runs into its token cap (halt)")
      .choices({"report", "halt"});
  options.add("--on-empty WHAT", flags.on_empty, "When a reply is empty (fail, after one more try)")
      .choices({"fail", "keep"});
  options.add("--judge-fallback", flags.judge_fallback, "Take `otherwise` when a judge gives no verdict");
  options
      .add("--untrusted-flow WHAT", flags.untrusted_flow,
           "When outside text chose the way to an effect (report)")
      .choices({"report", "halt"});
  options.add("--hitl", flags.hitl, "Suspend at an escalate gate, and wait for a person");
  options.add("--strict", flags.strict, "Refuse a machine of an unknown language version");
  options.add("--compat", flags.compat, "Turn mkfan's guards off, and behave as mklang's interpreter");
}

std::string absolute(const std::string& path) {
  return std::filesystem::absolute(path).lexically_normal();
}

void apply_rule_flags(const run_flags& flags, pb::Rules& rules) {
  if (!flags.budget.empty()) {
    rules.set_auto_budget(flags.budget == "auto");
    rules.auto_budget() ? rules.clear_top_budget() : rules.set_top_budget(std::stoll(flags.budget));
  }
  if (!flags.on_truncate.empty()) {
    rules.set_halt_on_truncate(flags.on_truncate == "halt");
    rules.set_report_truncate(flags.on_truncate == "report");
  }
  if (!flags.on_empty.empty()) {
    rules.set_keep_empty(flags.on_empty == "keep");
  }
  rules.set_judge_fallback(rules.judge_fallback() || flags.judge_fallback);
  if (!flags.untrusted_flow.empty()) {
    rules.set_halt_on_untrusted_flow(flags.untrusted_flow == "halt");
  }
  if (!flags.on_overflow.empty()) {
    rules.set_on_overflow(flags.on_overflow == "fold"   ? pb::Rules::FOLD
                          : flags.on_overflow == "clip" ? pb::Rules::CLIP
                                                        : pb::Rules::HALT);
  }
  rules.set_value_chars(flags.value_chars.value_or(rules.value_chars()));
  rules.set_guards(rules.guards() && !flags.compat);
  rules.set_suspend_on_escalate(rules.suspend_on_escalate() || flags.hitl);
  rules.set_suspend_on_budget(rules.suspend_on_budget() || flags.suspend_on_budget ||
                              !flags.files.checkpoint.empty());
}

}  // namespace

void add_input_flags(option_list& options, run_flags& flags) {
  options
      .add("--input KEY=PATH", flags.inputs,
           "A list from .jsonl, .json, .csv, .tsv, .txt, a folder, or - for stdin")
      .file();
  options.add("--limit N", flags.limit, "Keep the first N rows of each input");
  options.add("--encoding NAME", flags.encoding, "Of the input files");
}

void add_host_flags(option_list& options, run_flags& flags) {
  options.add("--config PATH", flags.config, "The runtime.yaml to use").file();
  options.add("--provider NAME", flags.provider,
              "In place of the config's active provider; sim needs no key");
  options.add("--workspace DIR", flags.workspace, "The folder that file tools stay inside").folder();
}

void add_run_flags(option_list& options, run_flags& flags) {
  options.add("--set KEY=VALUE", flags.sets, "Put a value into the context, as JSON or else as text");
  add_host_flags(options, flags);
  options.add("--allow-write", flags.allow_write, "Let write_file write");
  add_rule_flags(options, flags);
  add_limit_flags(options, flags.limits);
  options.add_custom(
      "--cache", "Reuse the recorded reply to the same request, and record new ones",
      [&flags](const option&, const std::string& text) { flags.limits.set_cache(text != "false"); });
}

void add_limit_flags(option_list& options, pb::Limits& limits) {
  options.group("Limits");
  add_count(options, "--max-tokens N", "Stop once this many tokens are billed",
            [&limits](std::int64_t count) { limits.set_max_tokens(count); });
  add_number(options, "--max-cost USD", "Stop once this much is billed, by the config's prices",
             [&limits](double usd) { limits.set_max_nano_usd(std::llround(usd * nanos_per_usd)); })
      .range(0, most_usd);
  add_count(options, "--concurrency N", "Most calls in flight (64; in a cluster, all the slots)",
            [&limits](std::int64_t count) { limits.set_concurrency(static_cast<std::uint64_t>(count)); })
      .range(1, most_concurrency);
  add_number(options, "--rpm N", "Requests a minute, over all nodes; 0 for no limit",
             [&limits](double rate) { limits.set_rpm(rate); });
  add_number(options, "--tpm N", "Tokens a minute, over all nodes; 0 for no limit",
             [&limits](double rate) { limits.set_tpm(rate); });
  add_count(options, "--retries N", "Further attempts at a call that fails for a passing cause (4)",
            [&limits](std::int64_t count) { limits.set_retries(static_cast<std::uint32_t>(count)); })
      .range(0, 1000);
  add_number(options, "--timeout SECONDS", "For one attempt (600)", [&limits](double seconds) {
    limits.set_timeout_ms(static_cast<std::uint64_t>(std::llround(seconds * 1000)));
  }).range(0.001, longest_timeout_seconds);
  add_number(options, "--patience SECONDS",
             "To wait for a provider that is down, or for a throttled row (1800)",
             [&limits](double seconds) {
               limits.set_patience_ms(static_cast<std::uint64_t>(std::llround(seconds * 1000)));
             })
      .range(0, longest_timeout_seconds);
  options.add_custom(
      "--max-failures N|P%", "Failed branches to tolerate; one more halts the run",
      [&limits](const option& self, const std::string& text) { read_max_failures(self, text, limits); });
}

void add_output_flags(option_list& options, output_flags& files) {
  options.group("Output");
  options.add("--output PATH", files.output, "Write one row for each branch, as .jsonl or .csv").file();
  options.add("--output-state STATE", files.output_state, "The fan-out whose rows to write (the first)");
  options.add("--trace WHAT", files.trace, "Whether the printed result has the trace (full)")
      .choices({"full", "none"});
  options.add("--checkpoint PATH", files.checkpoint, "Suspend when a budget runs out, and write a checkpoint")
      .file();
}

void apply_flags(const output_flags& files, pb::Options& options) {
  if (options.host() != host_name()) {
    options.clear_output();
    options.clear_checkpoint();
    options.clear_config();
    options.clear_project();
    options.clear_workspace();
    options.set_host(host_name());
  }
  if (!files.output.empty()) {
    options.set_output(absolute(files.output));
  }
  if (!files.output_state.empty()) {
    options.set_output_state(files.output_state);
  }
  if (!files.checkpoint.empty()) {
    options.set_checkpoint(absolute(files.checkpoint));
  }
  if (!files.trace.empty()) {
    options.set_omit_trace(files.trace == "none");
  }
}

void apply_flags(const run_flags& flags, pb::Options& options) {
  apply_flags(flags.files, options);
  apply_rule_flags(flags, *options.mutable_rules());
  if (!flags.config.empty()) {
    options.set_config(absolute(flags.config));
  }
  if (!flags.workspace.empty()) {
    options.set_workspace(absolute(flags.workspace));
  }
  options.set_allow_write(options.allow_write() || flags.allow_write);
  if (!options.rules().guards() && flags.limits.has_max_tokens()) {
    options.set_cost_budget(flags.limits.max_tokens());
  }
}

pb::Limits limits_of(const run_flags& flags, const pb::Options& options) {
  pb::Limits limits = flags.limits;
  if (!options.rules().guards()) {
    limits.clear_max_tokens();
  }
  return limits;
}

run_store open_store(const store_options& options, const advice_wording& word) {
  return {open_ports(options, word), options.uses_nats() ? "" : options.local_folder()};
}

}  // namespace mkfan
