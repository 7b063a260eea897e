#include "client/options/option_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/assert.hpp"
#include "client/tables/formats.hpp"

namespace mkfan {
namespace {

using enum option_group;
using enum option_type;
using o = run_options;

constexpr double week_seconds = 7 * 24 * 3600;

/// `spelling` is the name, and then what the help calls its value.
template <class Field, class Part>
run_option row(option_group group, std::string_view spelling, Field Part::*field, const std::string& help) {
  const std::size_t blank = std::min(spelling.find(' '), spelling.size());
  run_option made{.group = group,
                  .name = std::string{spelling.substr(0, blank)},
                  .value_name = std::string{spelling.substr(std::min(blank + 1, spelling.size()))},
                  .help = help,
                  .type = option_fields::type<Field>};
  if constexpr (std::same_as<Field, std::string>) {
    made.default_text = run_options{}.*field;
  }
  made.store = [field](const run_option& self, const value& given, run_options& target) {
    return option_fields::read(self, given, target.*field);
  };
  return made;
}

template <class Meaning, class Part>
run_option choice(option_group group, std::string name, std::optional<Meaning> Part::*field,
                  std::initializer_list<std::pair<const std::string, Meaning>> meanings, std::string help) {
  run_option made{.group = group, .name = std::move(name), .value_name = "WHAT", .help = std::move(help)};
  for (const auto& each : meanings) {
    made.choices.push_back(each.first);
  }
  made.store = [field, by_name = std::map<std::string, Meaning>{meanings}](
                   const run_option& self, const value& given, run_options& target) -> run_option::complaint {
    const auto found = by_name.find(given.text());
    if (found == by_name.end()) {
      return fmt::format("one of {}", fmt::join(self.choices, ", "));
    }
    target.*field = found->second;
    return std::nullopt;
  };
  return made;
}

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const file_format& each : file_formats()) {
    names.emplace_back(each.name);
  }
  return names;
}

// clang-format off
const std::vector<run_option> table{
    row(list, "input KEY=PATH", &o::lists, "A list from a table, a JSON or text file, a folder, or - for stdin"),
    row(list, "limit N", &o::row_limit, "Keep the first N rows of each input"),
    row(list, "sample N", &o::sample, "Keep N rows of each input, drawn at random, in their order").within(1).remote(),
    row(list, "seed S", &o::seed, "The same seed draws the same sample").remote(),
    row(list, "encoding NAME", &o::encoding, "Of the input files"),
    choice(list, "header", &o::has_header, {{"yes", true}, {"no", false}},
           "Whether a table has a header; with none, columns are column_1 and so on"),
    row(list, "input_format NAME", &o::input_format,
        "Of a pipe (jsonl), or of a file whose name tells none").one_of(format_names()),
    row(identity, "run_id ID", &o::run_id, "Name the run; the same name and content again goes on with it").remote(),
    row(context, "set KEY=VALUE", &o::values, "Put a value into the context, as JSON or else as text").remote(),

    row(host, "config PATH", &o::config, "The runtime.yaml to use").as(file),
    row(host, "provider NAME", &o::provider, "In place of the config's active provider; sim needs no key").remote(),
    row(host, "workspace DIR", &o::workspace, "The folder that file tools stay inside").as(folder),
    row(grant, "allow_write", &o::allow_write, "Let write_file write"),

    row(rule, "budget N|auto", &o::budget,
        "The top machine's steps; auto adds each fan-out's width, in callees too").within(1).remote(),
    row(rule, "max_steps N", &o::budget, "The same as the budget, as mklang spells it").as(integer).within(1),
    row(rule, "schema STATE=FILE", &o::schemas, "Check each output of a state against a JSON Schema"),
    choice(rule, "on_overflow", &o::on_overflow,
           {{"fold", overflow_policy::fold}, {"clip", overflow_policy::clip}, {"halt", overflow_policy::halt}},
           "When a fan-out's results do not fit a prompt (fold)").remote(),
    row(rule, "prompt_value_chars N", &o::value_chars,
        "The size of a fold's groups, or of a clipped value (20000); 0 for neither").remote(),
    row(rule, "split CHARS", &o::split_chars,
        "Work on a row's longer text or list in parts, and merge their results; 0 for never").remote(),
    choice(rule, "on_truncate", &o::halt_on_truncate, {{"report", false}, {"halt", true}},
           "When a reply runs into its token cap (halt)").remote(),
    choice(rule, "on_empty", &o::keep_empty, {{"fail", false}, {"keep", true}},
           "When a reply is empty (fail, after one more try)").remote(),
    row(rule, "judge_fallback", &o::judge_fallback, "Take `otherwise` when a judge gives no verdict").remote(),
    choice(rule, "untrusted_flow", &o::halt_on_untrusted_flow, {{"report", false}, {"halt", true}},
           "When outside text chose the way to an effect (report)").remote(),
    row(rule, "hitl", &o::hitl, "Suspend at an escalate gate, and wait for a person").remote(),
    row(rule, "strict", &o::strict, "Refuse a machine of an unknown language version").remote(),
    row(rule, "compat", &o::compat, "Turn mkfan's guards off, and behave as mklang's interpreter").remote(),

    row(limit, "max_tokens N", &o::max_tokens, "Stop once this many tokens are billed").remote(),
    row(limit, "max_cost USD", &o::max_usd,
        "Stop once this much is billed").within(0, 1e9).remote(),
    row(limit, "concurrency N", &o::concurrency,
        "Most calls in flight (64; in a cluster, all the slots)").within(1, 1e6).remote(),
    row(limit, "rpm N", &o::rpm, "Requests a minute, over all nodes; 0 for no limit").remote(),
    row(limit, "tpm N", &o::tpm, "Tokens a minute, over all nodes; 0 for no limit").remote(),
    row(limit, "retries N", &o::retries,
        "Further attempts at a call that fails for a passing cause (4)").within(0, 1000).remote(),
    row(limit, "timeout SECONDS", &o::timeout_seconds,
        "For one attempt (600)").within(0.001, week_seconds).remote(),
    row(limit, "patience SECONDS", &o::patience_seconds,
        "To wait for a provider that is down, or for a throttled row (1800)").within(0, week_seconds).remote(),
    row(limit, "max_failures N|P%", &o::max_failures,
        "Failed branches to tolerate; one more halts the run").remote(),
    row(saving, "cache", &o::cache, "Buy each request once: reuse recorded replies, and record new ones").remote(),
    row(saving, "prefix_cache", &o::prefix_cache,
        "Let the provider cache what the rows' prompts begin with").remote(),
    row(saving, "pack N", &o::pack, "Ask for up to N rows of a plain `over` in one call").within(1, 1000).remote(),
    row(saving, "batch", &o::batch, "Send fan-outs through the provider's batch API: half the price, within a day").remote(),
    row(saving, "deadline TIME", &o::deadline,
        "Give batches half of this time, such as 6h, and then call the rest live").remote(),
    row(saving, "agree P", &o::agree,
        "Keep cheap answers, so long as this share of rows get the answer of the state's own tier").within(0.5, 0.9999).remote(),
    choice(saving, "cheap", &o::cheap,
           {{"fast", model_tier::fast}, {"balanced", model_tier::balanced}, {"reasoning", model_tier::reasoning}},
           "The tier that gives the cheap answers; packed answers are cheap too").remote(),
    row(saving, "field KEY", &o::field, "The part of two answers that must agree (all of them)").remote(),

    row(output, "output PATH", &o::output,
        "Write one row for each branch, as .jsonl, .csv, .xlsx or .parquet").as(file),
    row(output, "output_state STATE", &o::output_states,
        "The fan-out whose rows to write (the first); repeat it to join several"),
    row(output, "explode STATE", &o::explode, "Write a row for each element of that fan-out's lists"),
    row(output, "raw_cells", &o::raw_cells, "Put no ' before CSV cells that a spreadsheet would run as formulas"),
    choice(report, "trace", &o::with_trace, {{"full", true}, {"none", false}},
           "Whether the printed result has the trace (full)"),
    row(report, "checkpoint PATH", &o::checkpoint, "Suspend when a budget runs out, and write a checkpoint").as(file),
};
// clang-format on

}  // namespace

const std::vector<run_option>& option_table() {
  return table;
}

const run_option& option_named(std::string_view name) {
  const auto found = std::ranges::find(table, name, &run_option::name);
  MKFAN_ASSERT(found != table.end());
  return *found;
}

}  // namespace mkfan
