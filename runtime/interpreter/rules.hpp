#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/machine/machine.hpp"
#include "runtime/value/format.hpp"

namespace mkfan {

/// The version of the rules by which the interpreter words requests and reads replies. Each stored answer
/// names its own, and replays under it. So a change to a prompt, a parser or a verdict takes a new edition.
enum class edition : std::uint32_t {
  lenient = 1,  ///< Values and replies are taken as the language takes them.
  strict = 2,   ///< A result counts only if the model got its whole input and gave a whole answer.
  terse = 3,    ///< The system message says the same in fewer tokens.
  current = terse,
};

/// Each rule that mkfan adds to the language's, and that `--compat` turns off. The comment says what mklang's
/// own interpreter does instead.
enum class guard {
  // In the interpreter.
  whole_replies,     ///< An empty, cut or broken-off reply is kept, and none is asked for again.
  real_verdicts,     ///< A judge that names no option fires `otherwise`.
  whole_values,      ///< A value that is too long for a prompt is cut.
  known_fields,      ///< A placeholder that nothing provides is empty, and an item that failed is used.
  deep_hooks,        ///< Built-in hooks do not read into values.
  tool_error_notes,  ///< A tool's error that no gate looks at passes in silence.
  folds,             ///< A fan-out's results that do not fit a prompt are cut.
  folds_everywhere,  ///< Nor are samples, nested or restored results folded, or those in a branch's prompt.
  affordable_fan_outs,  ///< A fan-out is paid for, though the machine must halt right after it.
  waiting_rows,         ///< An escalate gate inside a branch only routes.

  // In the supervisor and the workers.
  token_ledger,        ///< The cap on tokens is the language's `cost_budget`, checked between states.
  early_failure_halt,  ///< A fan-out goes on, though its first branches all failed.
  dead_provider_halt,  ///< A provider that stays down fails each branch.
  prompt_cut_probes,   ///< A server may cut a prompt unnoticed.
  long_file_reads,     ///< `read_file` reads 64 KiB by default, and 256 KiB at most.

  // In the client.
  input_checks,        ///< A run starts, though its inputs lack what its prompts name.
  tool_setup_check,    ///< A run starts, though a built-in tool can only answer with an error.
  failed_branch_exit,  ///< A run that is done succeeds, whichever branches failed.
};

/// The guards that hold for a run: all of them, or none under `--compat`.
struct guard_set {
  bool compat = false;

  [[nodiscard]] constexpr bool has(guard /*which*/) const { return !compat; }

  friend bool operator==(const guard_set&, const guard_set&) = default;
};

/// Answers of an earlier edition replay without that guard.
[[nodiscard]] constexpr edition first_edition_with(guard which) {
  return which == guard::folds || which == guard::affordable_fan_outs ? edition::lenient : edition::strict;
}

enum class overflow_policy { fold, clip, halt };

/// The promise that a share `target` of a fan-out's rows get the answer of its own tier, asked singly.
struct agreement_terms {
  std::string state;  ///< A plain `over` of the top machine. The promise is about its first visit.
  double target = 0;
  std::optional<model_tier> cheap;  ///< Nothing when only packing makes the answers cheap.
  std::string field;                ///< The dotted path to what is compared; empty for the whole answer.
  std::size_t votes = 1;            ///< Cheap calls for a row whose reply has no log probability.
  std::uint64_t seed = 0;

  friend bool operator==(const agreement_terms&, const agreement_terms&) = default;
};

/// The host's choices that change what the interpreter does. Each plan carries them, so finished work
/// replays the same whatever flags a later `resume` is given.
struct run_rules {
  std::string program;                     ///< Its hash.
  std::optional<std::int64_t> top_budget;  ///< In place of the top machine's own.
  bool auto_budget = false;
  guard_set guards;
  std::size_t value_chars = default_value_chars;
  std::size_t split_chars = 0;  ///< A longer part of a row is worked on in pieces; 0 for never.
  overflow_policy on_overflow = overflow_policy::fold;
  std::optional<bool> halt_on_truncate;  ///< Unless it is given, strict rules halt.
  bool halt_on_untrusted_flow = false;
  bool suspend_on_budget = false;
  bool suspend_on_escalate = false;
  bool asks_in_branches = false;  ///< With that, a branch waits for a person too.
  bool keep_empty = false;
  bool judge_fallback = false;
  /// A rejected reply takes no step and counts no tokens. Language 0.4 allows that, and some cases expect it.
  bool free_rejections = false;
  /// For an estimate, whose replies are stand-ins: no fold runs, and no field is missed. Never stored.
  bool dry_run = false;
  std::optional<agreement_terms> agreement;

  [[nodiscard]] bool holds(guard which, edition in_force) const {
    return guards.has(which) && in_force >= first_edition_with(which);
  }

  friend bool operator==(const run_rules&, const run_rules&) = default;
};

}  // namespace mkfan
