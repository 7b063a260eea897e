#pragma once

#include "runtime/interpreter/frame.hpp"

namespace mkfan {

/// A checkpoint has only plain lists. This tells from the frame's trace, and from the `inputs` that its
/// caller passed, which of them a fan-out made, so that they are folded after a resume too.
void recall_results(frame& restored, const machine& owner, const value_map& inputs, bool with_samples);
/// The failures that a checkpoint's trace shows, at any depth.
[[nodiscard]] std::size_t failed_rows_in(const value& trace);

}  // namespace mkfan
