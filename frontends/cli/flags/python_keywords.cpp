#include "frontends/cli/flags/python_keywords.hpp"

#include <fmt/format.h>

#include "client/options/option_table.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::string_view python_preamble =
    R"("""The options of a run as keywords. `mkfan generate python` writes this file from the table of options."""
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Literal, TypedDict
)";

struct python_type {
  std::string_view shape;
  std::string_view annotation;
};

const std::map<option_type, python_type> python_types{
    {option_type::boolean, {"boolean", "bool"}},
    {option_type::integer, {"scalar", "int"}},
    {option_type::number, {"scalar", "float"}},
    {option_type::text, {"scalar", "str"}},
    {option_type::mixed, {"scalar", "int | str"}},
    {option_type::texts, {"texts", "str | Sequence[str]"}},
    {option_type::file, {"path", "str | PathLike[str]"}},
    {option_type::folder, {"path", "str | PathLike[str]"}},
    {option_type::values, {"values", "Mapping[str, object]"}},
    {option_type::files, {"files", "Mapping[str, object]"}}};

const std::map<option_group, std::string_view> python_classes{
    {option_group::list, "List"},    {option_group::identity, "Identity"}, {option_group::context, "Context"},
    {option_group::host, "Host"},    {option_group::grant, "Grant"},       {option_group::rule, "Rule"},
    {option_group::limit, "Limit"},  {option_group::saving, "Saving"},     {option_group::output, "Output"},
    {option_group::report, "Report"}};

std::vector<run_option> store_rows() {
  store_options defaults;
  option_list flags;
  add_store_flags(flags, defaults);
  std::vector<run_option> rows;
  for (const option& flag : flags) {
    run_option& row = rows.emplace_back(run_option{.name = flag.keyword(), .help = flag.help});
    row.type = flag.completes != path_kind::none ? option_type::file
               : flag.value_name == "N"          ? option_type::integer
                                                 : option_type::text;
  }
  return rows;
}

std::string annotation_of(const run_option& row) {
  return row.choices.empty() ? std::string{python_types.at(row.type).annotation}
                             : "Literal" + to_json(value_list{row.choices.begin(), row.choices.end()});
}

}  // namespace

std::string python_keywords() {
  std::map<std::string_view, std::vector<run_option>> classes{{"Store", store_rows()}};
  for (const run_option& row : option_table()) {
    // The lists are the parameter `inputs`, which also takes frames.
    if (row.name != "input") {
      classes[python_classes.at(row.group)].push_back(row);
    }
  }
  std::string text{python_preamble};
  std::string shapes;
  for (const auto& [name, rows] : classes) {
    text += fmt::format("\n\nclass {}Options(TypedDict, total=False):\n", name);
    for (const run_option& row : rows) {
      text += fmt::format("    {}: {} | None\n    \"\"\"{}.\"\"\"\n", row.name, annotation_of(row), row.help);
      shapes += fmt::format("    \"{}\": \"{}\",\n", row.name, python_types.at(row.type).shape);
    }
  }
  return text + "\n\nSHAPES = {\n" + shapes + "}\n";
}

}  // namespace mkfan
