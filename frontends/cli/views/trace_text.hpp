#pragma once

#include "base/display.hpp"
#include "runtime/value/value.hpp"

/// The documents of client/inspect/branch_document.hpp, for people. Pure.
namespace mkfan {

/// A task's steps and the branches below them, as a tree whose lines fit in `width` (0 for no limit).
[[nodiscard]] std::string steps_text(const value& branch, std::size_t width, palette paint);
/// The tree, with the item, the output and every call, none of them cut.
[[nodiscard]] std::string branch_text(const value& branch, std::size_t width, palette paint);
[[nodiscard]] std::string failures_text(const std::string& run, const value_list& groups, palette paint);

}  // namespace mkfan
