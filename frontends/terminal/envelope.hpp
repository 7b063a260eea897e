#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "base/display.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

/// mklang's report of a check or a refusal.
struct envelope {
  std::string command;
  bool ok = true;
  value_list items;
  std::vector<diagnostic> diagnostics;
  value_map summary;
};

[[nodiscard]] value to_value(const envelope& report, const advice_wording& word = program_wording());
/// mklang's `{severity, message, code, path, hint}`, with `line`, `column` and `location` when known.
[[nodiscard]] value to_value(const diagnostic& finding, const advice_wording& word = program_wording());

/// As a compiler prints it: the place, the message, the excerpt with a caret, and the remedy.
[[nodiscard]] std::string render(const diagnostic& finding, palette paint);

}  // namespace mkfan
