#include "runtime/host/row_key.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

std::string scalar_text(const value& content) {
  if (const double* number = content.if_float(); number != nullptr && std::trunc(*number) == *number) {
    return fmt::format("{:.0f}", *number + 0.0);  // The sum has no negative zero.
  }
  if (const picture* shown = content.if_picture()) {
    return shown->hash;
  }
  if (const std::string* text = content.if_string()) {
    return std::string{trim(*text)};
  }
  return content.is_null() ? "" : to_json(content);
}

}  // namespace

std::string row_key(const value& content, chunk_source& chunks) {
  std::string key;
  if (content.is_list()) {
    list_reader items{content, chunks};
    for (std::size_t index = 0; index < items.size(); ++index) {
      key += row_key(items.at(index), chunks);
    }
    return "[" + key + "]";
  }
  if (const value_map* members = content.if_map()) {
    std::vector<std::string> names = members->keys();
    std::ranges::sort(names);
    for (const std::string& name : names) {
      append_json_string(key, name);
      key += row_key(content[name], chunks);
    }
    return "{" + key + "}";
  }
  append_json_string(key, scalar_text(content));
  return key;
}

}  // namespace mkfan
