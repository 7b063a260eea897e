#pragma once

#include "runtime/interpreter/frame.hpp"

namespace mkfan {

/// A checkpoint has only plain lists. This tells from the frame's trace, and from the `inputs` that its
/// caller passed, which of them an `over` made, so that they are folded after a resume too.
void recall_results(frame& restored, const machine& owner, const value_map& inputs);

}  // namespace mkfan
