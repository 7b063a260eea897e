#pragma once

#include "base/advice.hpp"

/// Each front end names its own options and actions in advice, and the command line's where it has none.
/// A code that only a later mkfan knows is shown `unworded`.
namespace mkfan {

extern const advice_wording command_line_wording;
extern const advice_wording python_wording;
extern const advice_wording http_wording;
extern const advice_wording mcp_wording;
/// The dashboard's. It names no flag: advice that needs a control which it lacks is left out.
extern const advice_wording page_wording;

/// That of the program's own output: the command line's, or Python's when `MKFAN_WORDING` is `python`.
[[nodiscard]] const advice_wording& program_wording();

/// The names of the terms in the advice, so that the dashboard can show their controls.
[[nodiscard]] std::vector<std::string> terms_of(const advice& given);

}  // namespace mkfan
