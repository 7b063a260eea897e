#include "frontends/agent/mcp/catalog.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/embedded.hpp"
#include "client/options/option_table.hpp"
#include "runtime/yaml/yaml.hpp"

namespace mkfan {

const embedded_files& mcp_catalog();

namespace mcp {
namespace {

const value& catalog_source() {
  static const value source = parse_yaml(mcp_catalog().front().content, "tools.yaml").root;
  return source;
}

/// What the file says of an argument goes over what the table says.
value with_option_schemas(const value& part) {
  if (part.if_list() != nullptr) {
    value_list items;
    std::ranges::transform(part.items(), std::back_inserter(items), with_option_schemas);
    return items;
  }
  if (part.if_map() == nullptr) {
    return part;
  }
  value_map entries =
      part["option"].truthy() ? option_named(part["option"].text()).json_schema() : value_map{};
  for (const auto& [key, content] : part.entries()) {
    if (key != "option") {
      entries.set(key, with_option_schemas(content));
    }
  }
  return entries;
}

}  // namespace

value tool_catalog() {
  return with_option_schemas(catalog_source());
}

void apply_option_arguments(const value& arguments, run_options& target) {
  for (const auto& [name, declared] : catalog_source()["options"].entries()) {
    if (arguments[name].is_null()) {
      continue;
    }
    if (const auto wanted = option_named(declared["option"].text()).set(arguments[name], target)) {
      throw input_error{{.code = "bad-argument", .message = fmt::format("`{}` takes {}", name, *wanted)}};
    }
  }
}

}  // namespace mcp
}  // namespace mkfan
