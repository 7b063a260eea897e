#include "frontends/cli/command_line/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/number_text.hpp"
#include "base/text.hpp"
#include "frontends/wording/wording.hpp"

namespace mkfan {

option& option::env(std::string variable_name) {
  variable = std::move(variable_name);
  return *this;
}

option& option::choices(std::vector<std::string> names) {
  allowed = std::move(names);
  return *this;
}

option& option::range(double low, double high) {
  least = low;
  most = high;
  return *this;
}

option& option::required() {
  is_required = true;
  return *this;
}

option& option::file() {
  completes = path_kind::file;
  return *this;
}

option& option::folder() {
  completes = path_kind::folder;
  return *this;
}

std::string option::value_text() const {
  return allowed.empty() ? value_name : fmt::format("{}", fmt::join(allowed, "|"));
}

std::string option::full_help() const {
  return help + (default_text.empty() ? "" : " [default: " + default_text + "]") +
         (variable.empty() ? "" : " [env: " + variable + "]");
}

std::string option::read_text(const std::string& text) const {
  if (!allowed.empty() && std::find(allowed.begin(), allowed.end(), text) == allowed.end()) {
    refuse(text, fmt::format("one of {}", fmt::join(allowed, ", ")));
  }
  return text;
}

double option::read_number(const std::string& text) const {
  const auto number = parse_number(text, least, most);
  if (!number) {
    refuse(text, number.error());
  }
  return *number;
}

std::int64_t option::read_integer(const std::string& text, std::uint64_t type_most) const {
  const auto number = parse_integer(text, least, most, type_most);
  if (!number) {
    refuse(text, number.error());
  }
  return *number;
}

void option::refuse(std::string_view text, std::string_view wanted) const {
  const std::string called =
      is_positional() ? value_name
                      : program_wording()(advise("any-option", {{"flag", name}, {"keyword", keyword()}}));
  throw input_error{
      diagnostic{.code = "bad-usage", .message = fmt::format("{} takes {}, not '{}'", called, wanted, text)}};
}

std::string option::keyword() const {
  std::string spelt = name.substr(2);
  std::ranges::replace(spelt, '-', '_');
  return spelt;
}

std::string detail::default_text(double number) {
  return number == 0 ? "" : fmt::format("{}", number);
}

option& option_list::add_custom(std::string_view spelling, std::string help, decltype(option::store) store) {
  option added{.help = std::move(help), .group = group_, .store = std::move(store)};
  for (const std::string& word : split(spelling, ' ')) {
    if (word.starts_with("--")) {
      added.name = word;
    } else if (word.starts_with('-')) {
      added.short_name = word.substr(0, 2);
    } else {
      added.value_name = word;
    }
  }
  return options_.emplace_back(std::move(added));
}

}  // namespace mkfan
