#include "runtime/check/shape.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

struct misfit {
  std::string wanted;
  std::string remedy;
};

std::string describe(const value& content) {
  if (content.is_list() || content.if_map() != nullptr) {
    return content.truthy() ? std::string{content.kind_name()} : "empty";
  }
  constexpr std::size_t shown = 40;
  return content.is_null() ? "empty" : json_head(content, no_chunks(), shown);
}

std::string remedy_for_text(const value& content) {
  if (content.is_null()) {
    return "write the text; quote it if it starts with '#'";
  }
  return content.if_bool() != nullptr ? "put it in quotes: YAML reads yes, no, on and off as booleans"
                                      : "put it in quotes";
}

/// JSON Schema takes `3.0` for an integer.
bool is_count(const value& content, std::int64_t least) {
  const double number = content.number_or(-1);
  return number >= static_cast<double>(least) && std::isfinite(number) && std::trunc(number) == number;
}

std::optional<misfit> judge(const findings& found, const value& content, const field& rule) {
  const auto unless = [](bool fits, std::string wanted, std::string remedy) {
    return fits ? std::nullopt : std::optional{misfit{std::move(wanted), std::move(remedy)}};
  };
  switch (rule.type) {
    case field_type::text:
      return unless(content.if_string() != nullptr, "text", remedy_for_text(content));
    case field_type::flag:
      return unless(content.if_bool() != nullptr, "true or false", "write true or false, without quotes");
    case field_type::only_true:
      return unless(content == value{true}, "true", "write true without quotes, or remove the field");
    case field_type::count:
      return unless(is_count(content, rule.least), fmt::format("a whole number from {} up", rule.least),
                    fmt::format("write a number such as {}, without quotes", rule.least + 1));
    case field_type::choice: {
      const std::vector<std::string> choices = split(rule.choices, '|');
      return unless(std::find(choices.begin(), choices.end(), content.text()) != choices.end(),
                    fmt::format("{}", fmt::join(choices, " or ")), found.suggest(content.text(), choices));
    }
    case field_type::list:
      return unless(content.is_list() && std::ssize(content.items()) >= rule.least,
                    rule.least > 0 ? "a list with an item" : "a list", "start each item's line with '- '");
    case field_type::map:
      return unless(content.if_map() != nullptr && std::ssize(content.entries()) >= rule.least,
                    rule.least > 0 ? "a map with an entry" : "a map", "indent 'key: value' lines below it");
    case field_type::any:
      break;
  }
  return std::nullopt;
}

}  // namespace

bool check_field(findings& found, const yaml_path& path, const value& content, const field& rule) {
  const std::optional<misfit> wrong = judge(found, content, rule);
  if (wrong) {
    found.at_value(path, severity::error, "invalid-value",
                   fmt::format("'{}' must be {}, but is {}", rule.name, wrong->wanted, describe(content)),
                   wrong->remedy);
  }
  return !wrong;
}

bool check_shape(findings& found, const yaml_path& path, const value& content, const shape& expected) {
  std::vector<std::string> names;
  for (const field& each : expected.fields) {
    names.emplace_back(each.name);
  }
  if (content.if_map() == nullptr) {
    found.at_value(path, severity::error, "invalid-value",
                   fmt::format("{} must be a map, but this is {}", expected.noun, describe(content)),
                   fmt::format("write 'key: value' lines; its keys are {}", fmt::join(names, ", ")));
    return false;
  }
  std::set<std::string, std::less<>> misspelled;  // One mistake should be one finding, not two.
  for (const auto& [key, member] : content.entries()) {
    if (const auto known = std::find(names.begin(), names.end(), key); known != names.end()) {
      const field& rule = expected.fields[known - names.begin()];
      if (!member.is_null() || !expected.null_is_absent || !rule.if_missing.empty()) {
        check_field(found, path / key, member, rule);
      }
    } else if (const auto meant = found.nearest(key, names); meant || !expected.allows_other_keys) {
      misspelled.insert(meant.value_or(""));
      found.at_key(path / key, severity::error, "unknown-field",
                   fmt::format("{} has no field '{}'", expected.noun, key), found.suggest(key, names));
    }
  }
  for (const field& each : expected.fields) {
    if (!each.if_missing.empty() && !content.entries().contains(each.name) &&
        !misspelled.contains(each.name)) {
      found.at_key(path, severity::error, "missing-field",
                   fmt::format("{} needs '{}'", expected.noun, each.name), std::string{each.if_missing});
    }
  }
  return true;
}

}  // namespace mkfan
