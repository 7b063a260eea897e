#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "client/options/run_options.hpp"

namespace mkfan {

/// A front end offers the groups that make sense for a request: `tune` takes only limits.
enum class option_group { list, identity, context, host, grant, rule, limit, saving, output, report };

/// The shape of an option's value, as JSON has it.
enum class option_type {
  boolean,
  integer,
  number,
  text,
  texts,  ///< A list, to which one text adds.
  file,
  folder,
  values,  ///< An object of any values.
  files,   ///< An object of paths.
  mixed,   ///< A number or text.
};

/// One row of the table of options.
struct run_option {
  /// What the option takes, such as "a number from 0 up", when it was given something else.
  using complaint = std::optional<std::string>;

  option_group group = option_group::rule;
  std::string name;        ///< In snake case. A flag has dashes instead.
  std::string value_name;  ///< For the help: `N`, `KEY=PATH`.
  std::string help;
  option_type type = option_type::text;
  std::string default_text;
  std::vector<std::string> choices;
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
  /// Whether someone may give it who is not to name this computer's files, or to widen what tools may do.
  bool is_remote = false;
  std::function<complaint(const run_option&, const value&, run_options&)> store;

  /// A number may come as text. An object adds to the entries that `target` has.
  [[nodiscard]] complaint set(const value& given, run_options& target) const {
    return store(*this, given, target);
  }
  /// `type`, with `enum`, `minimum` and `maximum` where they apply, and the help as `description`.
  [[nodiscard]] value_map json_schema() const;

  /// Both ends count.
  [[nodiscard]] run_option within(double low, double high = std::numeric_limits<double>::infinity()) &&;
  [[nodiscard]] run_option as(option_type shape) &&;
  [[nodiscard]] run_option one_of(std::vector<std::string> names) &&;
  [[nodiscard]] run_option remote() &&;
};

/// How each type of field is read. `type` is the shape that such a field has by default.
namespace option_fields {

using complaint = run_option::complaint;

[[nodiscard]] complaint read(const run_option& self, const value& given, bool& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, std::string& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, std::vector<std::string>& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, std::int64_t& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, double& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, duration& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, step_budget& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, failure_limit& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, std::vector<host_input>& field);
[[nodiscard]] complaint read(const run_option& self, const value& given, std::vector<named_file>& field);

template <class T>
[[nodiscard]] complaint read(const run_option& self, const value& given, std::optional<T>& field) {
  return read(self, given, field.emplace());
}

template <class T>
inline constexpr option_type type = option_type::mixed;
template <class T>
inline constexpr option_type type<std::optional<T>> = type<T>;
template <>
inline constexpr option_type type<bool> = option_type::boolean;
template <>
inline constexpr option_type type<std::string> = option_type::text;
template <>
inline constexpr option_type type<duration> = option_type::text;
template <>
inline constexpr option_type type<std::vector<std::string>> = option_type::texts;
template <>
inline constexpr option_type type<std::int64_t> = option_type::integer;
template <>
inline constexpr option_type type<double> = option_type::number;
template <>
inline constexpr option_type type<std::vector<host_input>> = option_type::values;
template <>
inline constexpr option_type type<std::vector<named_file>> = option_type::files;

}  // namespace option_fields
}  // namespace mkfan
