#include "runtime/schema/identity.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/schema/numbers.hpp"

namespace mkfan::schema {
namespace {

void append_counted(std::string& out, const std::string& text) {
  out.append(std::to_string(text.size())).append(1, '"').append(text);
}

void append_identity(std::string& out, const value& content) {
  if (const std::string* text = content.if_string()) {
    append_counted(out, *text);
  } else if (const value_list* items = content.if_list()) {
    out += '[';
    for (const value& item : *items) {
      append_identity(out, item);
    }
    out += ']';
  } else if (const value_map* entries = content.if_map()) {
    std::vector<std::string> keys = entries->keys();
    std::ranges::sort(keys);
    out += '{';
    for (const std::string& key : keys) {
      append_counted(out, key);
      append_identity(out, content[key]);
    }
    out += '}';
  } else if (is_number(content)) {
    out += exact_text(content) + ';';
  } else if (content.is_null()) {
    out += 'n';
  } else {
    out += content.truthy() ? 't' : 'f';
  }
}

}  // namespace

bool is_plain_json(const value& content) {
  if (const value_map* entries = content.if_map()) {
    return std::all_of(entries->begin(), entries->end(),
                       [](const auto& entry) { return is_plain_json(entry.second); });
  }
  if (const value_list* items = content.if_list()) {
    return std::ranges::all_of(*items, is_plain_json);
  }
  return content.if_chunked() == nullptr && std::isfinite(content.number_or(0));
}

std::string identity_of(const value& content) {
  std::string identity;
  append_identity(identity, content);
  return identity;
}

}  // namespace mkfan::schema
