#include "runtime/schema/argument.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "runtime/schema/numbers.hpp"

namespace mkfan::schema {

bool argument::flag() const {
  require(content().if_bool() != nullptr, "true or false");
  return content().truthy();
}

const std::string& argument::text() const {
  require(content().if_string() != nullptr, "text");
  return content().text();
}

const value& argument::number() const {
  require(is_number(content()), "a number");
  return content();
}

std::size_t argument::count() const {
  require(is_number(content()) && is_whole(content()) && compare(content(), 0) >= 0,
          "a whole number from 0 up");
  constexpr double beyond_any_size = 0x1p53;
  return static_cast<std::size_t>(std::min(content().number_or(beyond_any_size), beyond_any_size));
}

const value_list& argument::keys() const {
  const auto is_key = [](const value& each) { return each.if_string() != nullptr; };
  require(content().is_list() && std::ranges::all_of(content().items(), is_key), "a list of keys");
  return content().items();
}

unsigned argument::types() const {
  static const std::map<std::string, unsigned> known{
      {"array", array_type},  {"boolean", boolean_type}, {"integer", integer_type},
      {"null", null_type},    {"object", object_type},   {"number", integer_type | fraction_type},
      {"string", string_type}};
  unsigned named = 0;
  for (const value& name : content().items().empty() ? value_list{content()} : content().items()) {
    require(known.contains(name.text()), "one of array, boolean, integer, null, number, object, string");
    named |= known.at(name.text());
  }
  return named;
}

pattern argument::regex(const std::string& source) const {
  auto compiled = pattern::compile(source);
  if (!compiled) {
    refuse("the pattern cannot be used: " + compiled.error(), "write it as a JavaScript regular expression");
  }
  return std::move(*compiled);
}

const rule* argument::subschema(applied_to target) const {
  return source_.subschema(at_, target);
}

std::vector<const rule*> argument::subschemas(applied_to target) const {
  // A tuple may be empty. A choice between nothing is a mistake, which no reply could make up for.
  require(target == applied_to::part ? content().is_list() : !content().items().empty(), "a list of schemas");
  std::vector<const rule*> made;
  for (const value& each : content().items()) {
    made.push_back(source_.subschema(at_.enter(std::to_string(made.size()), each), target));
  }
  return made;
}

const rule* argument::referred_to() const {
  const std::optional<site> target = source_.references().resolve(at_, text());
  if (!target) {
    refuse(fmt::format("'{}' is not a place in this file, and no other file is read", text()),
           "copy that schema into $defs, and refer to it as #/$defs/name");
  }
  return source_.subschema(*target, applied_to::same_value);
}

const rule* argument::restated(value_map keywords) const {
  return source_.subschema({std::move(keywords), at_.path, at_.base}, applied_to::same_value);
}

std::vector<std::pair<std::string, argument>> argument::members() const {
  require(content().if_map() != nullptr, "an object with a schema for each key");
  std::vector<std::pair<std::string, argument>> made;
  for (const auto& [key, each] : content().entries()) {
    made.emplace_back(key, argument{at_.enter(key, each), source_});
  }
  return made;
}

void argument::require(bool holds, std::string_view wanted) const {
  if (!holds) {
    refuse(fmt::format("this must be {}", wanted), "");
  }
}

void argument::refuse(std::string cause, std::string remedy) const {
  throw refusal{at_.path, std::move(cause), std::move(remedy)};
}

}  // namespace mkfan::schema
