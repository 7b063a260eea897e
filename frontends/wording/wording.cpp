#include "frontends/wording/wording.hpp"

#include <algorithm>
#include <optional>

#include "frontends/wording/phrases.hpp"

namespace mkfan {
namespace {

/// Replaces each name in `marks` for which `meaning` has a text. What it puts in is not read again.
template <class Meaning>
std::string fill(std::string_view text, std::string_view marks, const Meaning& meaning) {
  std::string filled;
  while (!text.empty()) {
    const std::size_t end = text.front() == marks.front() ? text.find(marks.back()) : std::string_view::npos;
    const std::optional<std::string_view> meant =
        end != std::string_view::npos ? meaning(text.substr(1, end - 1)) : std::nullopt;
    filled += meant.value_or(text.substr(0, 1));
    text.remove_prefix(meant ? end + 1 : 1);
  }
  return filled;
}

template <std::string_view term::*Spelling>
std::optional<std::string_view> spell(std::string_view name) {
  const auto found = std::ranges::find(terms(), name, &term::name);
  if (found == terms().end()) {
    return std::nullopt;
  }
  return ((*found).*Spelling).empty() ? found->command_line : (*found).*Spelling;
}

template <std::string_view term::*Spelling>
std::string word(const advice& given) {
  const auto found = std::ranges::find(phrases(), given.code, &phrase::code);
  if (found == phrases().end()) {
    return unworded(given);
  }
  const auto fact = [&](std::string_view name) -> std::optional<std::string_view> {
    const auto known = std::ranges::find(given.facts, name, &advice::fact::name);
    return known != given.facts.end() ? std::optional<std::string_view>{known->text} : std::nullopt;
  };
  return fill(fill(found->text, "<>", spell<Spelling>), "{}", fact);
}

}  // namespace

constinit const advice_wording command_line_wording{"command-line", word<&term::command_line>};
constinit const advice_wording http_wording{"http", word<&term::http>};
constinit const advice_wording mcp_wording{"mcp", word<&term::mcp>};

}  // namespace mkfan
