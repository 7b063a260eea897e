#pragma once

#include <span>
#include <string_view>

namespace mkfan {

/// The words for one code of advice. `{name}` stands for a fact, and `<name>` for a term. Advice that is
/// read from a journal also has the fact `run`.
struct phrase {
  std::string_view code;
  std::string_view text;
};

/// An option or an action that the front ends spell differently. It may hold facts.
struct term {
  std::string_view name;
  std::string_view command_line;
  std::string_view python;  ///< Empty where the front end has no such thing.
  std::string_view http;
  std::string_view mcp;
};

[[nodiscard]] std::span<const phrase> phrases();
[[nodiscard]] std::span<const term> terms();

/// The dashboard's control for each term that it has one for, by its label. `code` is the term's name.
[[nodiscard]] std::span<const phrase> page_controls();
/// What the dashboard says in place of a phrase that names something it has no control for.
[[nodiscard]] std::span<const phrase> page_phrases();

}  // namespace mkfan
