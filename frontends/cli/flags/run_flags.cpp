#include "frontends/cli/flags/run_flags.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/options/option_table.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// JSON, or else the text itself.
value context_value(const std::string& text) {
  const value read = parse_input_json(text).value_or(value{text});
  return read.is_null() && trim(text) != "null" ? value{text} : read;  // As `NaN` is.
}

/// `KEY=VALUE` as an object of one entry.
value entry_in(const option& flag, option_type type, const std::string& text) {
  const std::size_t sign = text.find('=');
  if (sign == 0 || sign == std::string::npos) {
    throw input_error{{.code = "bad-usage",
                       .message = fmt::format("{} takes {}, and got '{}'", flag.name, flag.value_name, text),
                       .remedy = fmt::format("write {} {}", flag.name, flag.value_name)}};
  }
  const std::string key = text.substr(0, sign);
  const std::string content = text.substr(sign + 1);
  if (type == option_type::values && find_invalid_utf8(content)) {
    throw input_error{{.code = "bad-usage",
                       .message = fmt::format("{} {}: not UTF-8", flag.name, to_valid_utf8(key)),
                       .remedy = "use UTF-8 text"}};
  }
  return value_map{{key, type == option_type::values ? context_value(content) : value{content}}};
}

const char* heading_of(option_group group) {
  switch (group) {
    case option_group::rule:
      return "Rules";
    case option_group::limit:
      return "Limits";
    case option_group::saving:
      return "Savings";
    case option_group::output:
    case option_group::report:
      return "Output";
    default:
      return "Options";
  }
}

void add_flag(option_list& flags, const run_option& row, run_options& target) {
  const bool is_object = row.type == option_type::values || row.type == option_type::files;
  const auto store = [&row, &target, is_object](const option& flag, const std::string& text) {
    const value given = row.type == option_type::boolean ? value{text != "false"}
                        : is_object                      ? entry_in(flag, row.type, text)
                                                         : value{text};
    if (const run_option::complaint wanted = row.set(given, target)) {
      flag.refuse(text, *wanted);
    }
  };
  std::string spelling = "--" + row.name + (row.value_name.empty() ? "" : " " + row.value_name);
  std::ranges::replace(spelling, '_', '-');
  flags.group(heading_of(row.group));
  option& flag = flags.add_custom(spelling, row.help, store).choices(row.choices);
  flag.default_text = row.default_text;
  flag.is_repeated = is_object || row.type == option_type::texts;
  if (row.type == option_type::file || row.type == option_type::files) {
    flag.file();
  } else if (row.type == option_type::folder) {
    flag.folder();
  }
}

}  // namespace

void add_run_flags(option_list& flags, run_options& target, std::initializer_list<option_group> groups) {
  for (const run_option& row : option_table()) {
    if (std::ranges::count(groups, row.group) != 0) {
      add_flag(flags, row, target);
    }
  }
}

void add_run_flags(option_list& flags, run_options& target) {
  using enum option_group;
  add_run_flags(flags, target, {context, host, grant, rule, limit, saving});
}

}  // namespace mkfan
