#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/value/format.hpp"

namespace mkfan {

/// The version of the rules by which the interpreter words requests and reads replies. Each stored answer
/// names its own, and replays under it. So a change to a prompt, a parser or a verdict takes a new edition.
enum class edition : std::uint32_t {
  lenient = 1,  ///< Values and replies are taken as the language takes them.
  strict = 2,   ///< A result counts only if the model got its whole input and gave a whole answer.
  current = strict,
};

enum class overflow_policy { fold, clip, halt };

/// The host's choices that change what the interpreter does. Each plan carries them, so finished work
/// replays the same whatever flags a later `resume` is given.
struct run_rules {
  std::string program;                     ///< Its hash.
  std::optional<std::int64_t> top_budget;  ///< In place of the top machine's own.
  bool auto_budget = false;
  bool guards = true;  ///< Off under `--compat`.
  std::size_t value_chars = default_value_chars;
  overflow_policy on_overflow = overflow_policy::fold;
  std::optional<bool> halt_on_truncate;  ///< Unless it is given, strict rules halt.
  bool halt_on_untrusted_flow = false;
  bool suspend_on_budget = false;
  bool suspend_on_escalate = false;
  bool keep_empty = false;
  bool judge_fallback = false;
  /// A rejected reply takes no step and counts no tokens. Language 0.4 allows that, and some cases expect it.
  bool free_rejections = false;
  /// For an estimate, whose replies are stand-ins: no fold runs, and no field is missed. Never stored.
  bool dry_run = false;

  friend bool operator==(const run_rules&, const run_rules&) = default;
};

}  // namespace mkfan
