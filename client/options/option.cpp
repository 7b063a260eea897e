#include "client/options/option.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/number_text.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// Leaves room to add to a count.
constexpr std::int64_t largest_count = std::numeric_limits<std::int64_t>::max() / 4;

/// A number as JSON writes it, and text as it is. JSON Schema takes 3.0 for an integer, so that reads as 3.
std::string scalar_text(const value& given) {
  if (const double* number = given.if_float(); number != nullptr && std::trunc(*number) == *number) {
    return fmt::format("{:.0f}", *number);
  }
  return given.if_string() != nullptr ? given.text() : to_json(given);
}

template <class T>
run_option::complaint take(tl::expected<T, std::string> parsed, T& field) {
  if (!parsed) {
    return parsed.error();
  }
  field = *parsed;
  return std::nullopt;
}

bool has_paths_as_keys(const value& given) {
  return given.if_map() != nullptr && std::ranges::all_of(given.entries(), [](const value_map::entry& each) {
           return !each.first.empty() && !find_invalid_utf8(each.first) &&
                  split(each.first, '.').size() <= limits::nesting_depth;
         });
}

std::string wanted_object(std::string_view content) {
  return fmt::format("{} under keys that are UTF-8 paths of 1 to {} parts", content, limits::nesting_depth);
}

}  // namespace

value_map run_option::json_schema() const {
  const bool is_object = type == option_type::values || type == option_type::files;
  value_map schema{{"type", type == option_type::boolean   ? value{"boolean"}
                            : type == option_type::integer ? value{"integer"}
                            : type == option_type::number  ? value{"number"}
                            : type == option_type::mixed   ? value{value_list{"integer", "string"}}
                            : type == option_type::texts   ? value{"array"}
                            : is_object                    ? value{"object"}
                                                           : value{"string"}}};
  const auto bound = [&](double number) {
    return type == option_type::number ? value{number} : value{static_cast<std::int64_t>(number)};
  };
  if (type == option_type::integer || type == option_type::number || type == option_type::mixed) {
    schema.set("minimum", bound(least));
  }
  if (!std::isinf(most)) {
    schema.set("maximum", bound(most));
  }
  if (!choices.empty()) {
    schema.set("enum", value_list{choices.begin(), choices.end()});
  }
  if (type == option_type::files) {
    schema.set("additionalProperties", value_map{{"type", "string"}});
  }
  schema.set("description", help);
  return schema;
}

run_option run_option::within(double low, double high) && {
  least = low;
  most = high;
  return std::move(*this);
}

run_option run_option::as(option_type shape) && {
  type = shape;
  return std::move(*this);
}

run_option run_option::one_of(std::vector<std::string> names) && {
  choices = std::move(names);
  return std::move(*this);
}

run_option run_option::remote() && {
  is_remote = true;
  return std::move(*this);
}

namespace option_fields {

complaint read(const run_option& /*self*/, const value& given, bool& field) {
  field = given.truthy();
  return given.if_bool() != nullptr ? complaint{} : "true or false";
}

complaint read(const run_option& self, const value& given, std::string& field) {
  field = scalar_text(given);
  if (!self.choices.empty() && std::ranges::count(self.choices, field) == 0) {
    return fmt::format("one of {}", fmt::join(self.choices, ", "));
  }
  const bool is_scalar = given.if_bool() == nullptr && given.if_map() == nullptr && !given.is_list();
  return is_scalar ? complaint{} : "text";
}

complaint read(const run_option& self, const value& given, std::vector<std::string>& field) {
  for (const value& each : given.is_list() ? given.items() : value_list{given}) {
    if (complaint wanted = read(self, each, field.emplace_back())) {
      return wanted;
    }
  }
  return std::nullopt;
}

complaint read(const run_option& self, const value& given, std::int64_t& field) {
  return take(parse_integer(scalar_text(given), self.least, self.most, largest_count), field);
}

complaint read(const run_option& self, const value& given, double& field) {
  return take(parse_number(scalar_text(given), self.least, self.most), field);
}

complaint read(const run_option& /*self*/, const value& given, duration& field) {
  return take(parse_duration(scalar_text(given)), field);
}

complaint read(const run_option& self, const value& given, step_budget& field) {
  const std::string text = scalar_text(given);
  if (self.type == option_type::integer) {
    return read(self, given, field.steps);
  }
  if (text == "auto") {
    return std::nullopt;
  }
  return text.find_first_not_of("0123456789") == std::string::npos ? read(self, given, field.steps)
                                                                   : "a whole number of steps, or auto";
}

complaint read(const run_option& self, const value& given, failure_limit& field) {
  const std::string& text = given.text();
  if (!text.ends_with('%')) {
    return read(self, given, field.emplace<std::int64_t>());
  }
  const auto percent = parse_number(text.substr(0, text.size() - 1), 0, 100);
  field = percentage{percent.value_or(0)};
  return percent ? complaint{} : "a count, or a percentage up to 100%";
}

complaint read(const run_option& /*self*/, const value& given, std::vector<host_input>& field) {
  for (const auto& [path, content] : given.entries()) {
    field.push_back({path, content});
  }
  return has_paths_as_keys(given) ? complaint{} : wanted_object("values");
}

complaint read(const run_option& /*self*/, const value& given, std::vector<named_file>& field) {
  bool are_paths = true;
  for (const auto& [name, path] : given.entries()) {
    field.push_back({name, path.text()});
    are_paths = are_paths && path.if_string() != nullptr;
  }
  return are_paths && has_paths_as_keys(given) ? complaint{} : wanted_object("files");
}

}  // namespace option_fields
}  // namespace mkfan
