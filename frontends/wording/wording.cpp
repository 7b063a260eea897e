#include "frontends/wording/wording.hpp"

#include <algorithm>
#include <cstdlib>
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

std::optional<std::string_view> text_in(std::span<const phrase> table, std::string_view code) {
  const auto found = std::ranges::find(table, code, &phrase::code);
  return found != table.end() ? std::optional{found->text} : std::nullopt;
}

std::string with_facts(std::string_view text, const advice& given) {
  return fill(text, "{}", [&](std::string_view name) -> std::optional<std::string_view> {
    const auto known = std::ranges::find(given.facts, name, &advice::fact::name);
    return known != given.facts.end() ? std::optional<std::string_view>{known->text} : std::nullopt;
  });
}

template <std::string_view term::*Spelling>
std::string word(const advice& given) {
  const std::optional<std::string_view> text = text_in(phrases(), given.code);
  return text ? with_facts(fill(*text, "<>", spell<Spelling>), given) : unworded(given);
}

std::optional<std::string_view> page_text(std::string_view code) {
  const std::optional<std::string_view> own = text_in(page_phrases(), code);
  return own ? own : text_in(phrases(), code);
}

std::string word_for_page(const advice& given) {
  const std::optional<std::string_view> text = page_text(given.code);
  if (!text) {
    return unworded(given);
  }
  const std::string spelt = fill(*text, "<>", [](std::string_view name) {
    const std::optional<std::string_view> control = text_in(page_controls(), name);
    return control ? control : spell<&term::command_line>(name);
  });
  const bool is_for_a_terminal =
      spelt.find("--") != std::string::npos || spelt.find("`mkfan ") != std::string::npos;
  return is_for_a_terminal ? "" : with_facts(spelt, given);
}

}  // namespace

constinit const advice_wording command_line_wording{"command-line", word<&term::command_line>};
constinit const advice_wording python_wording{"python", word<&term::python>};
constinit const advice_wording http_wording{"http", word<&term::http>};
constinit const advice_wording mcp_wording{"mcp", word<&term::mcp>};
constinit const advice_wording page_wording{"page", word_for_page};

const advice_wording& program_wording() {
  const char* asked = std::getenv("MKFAN_WORDING");
  return asked != nullptr && asked == python_wording.name ? python_wording : command_line_wording;
}

std::vector<std::string> terms_of(const advice& given) {
  std::vector<std::string> names;
  fill(page_text(given.code).value_or(""), "<>", [&](std::string_view name) {
    names.emplace_back(name);
    return std::optional{name};
  });
  return names;
}

}  // namespace mkfan
