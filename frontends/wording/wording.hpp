#pragma once

#include "base/advice.hpp"

/// Each front end names its own options and actions in advice, and the command line's where it has none.
/// A code that only a later mkfan knows is shown `unworded`.
namespace mkfan {

extern const advice_wording command_line_wording;
extern const advice_wording http_wording;
extern const advice_wording mcp_wording;

}  // namespace mkfan
