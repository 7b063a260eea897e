#pragma once

#include <array>

#include "runtime/interpreter/calls.hpp"
#include "runtime/value/list_store.hpp"

/// The built-in tools that make a list of lists. What they give counts as a fan-out's results: a failed row
/// stays known as one, and a prompt folds it.
namespace mkfan {

inline constexpr std::array<std::string_view, 5> list_tool_names{"count_by", "filter", "flatten", "group_by",
                                                                 "zip"};

[[nodiscard]] bool is_list_tool(std::string_view name);

/// Reads each row once. It fails with what is wrong with the input. @pre `is_list_tool(name)`
[[nodiscard]] call_result call_list_tool(std::string_view name, const value& input, list_store& lists);

/// What is wrong with the names under a state's `input`, if anything. @pre `is_list_tool(name)`
[[nodiscard]] std::optional<std::string> list_input_fault(std::string_view name,
                                                          const std::vector<std::string>& keys);

}  // namespace mkfan
