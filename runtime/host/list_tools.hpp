#pragma once

#include <tl/expected.hpp>

#include <array>

#include "runtime/value/list_store.hpp"

/// The built-in tools that make a list of lists. What they give counts as a fan-out's results: a failed row
/// stays known as one, and a prompt folds it.
namespace mkfan {

inline constexpr std::array<std::string_view, 5> list_tool_names{"count_by", "filter", "flatten", "group_by",
                                                                 "zip"};

[[nodiscard]] bool is_list_tool(std::string_view name);

struct list_product {
  value list;
  std::vector<std::string> notes;  ///< Each goes on from "state 'name' ".
};

/// Reads each row once. An error says what is wrong with the input. @pre `is_list_tool(name)`
[[nodiscard]] tl::expected<list_product, std::string> run_list_tool(std::string_view name, const value& input,
                                                                    list_store& lists);

/// What is wrong with the names under a state's `input`, if anything. @pre `is_list_tool(name)`
[[nodiscard]] std::optional<std::string> list_input_fault(std::string_view name,
                                                          const std::vector<std::string>& keys);

}  // namespace mkfan
