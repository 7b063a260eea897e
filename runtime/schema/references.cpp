#include "runtime/schema/references.hpp"

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "base/text.hpp"

namespace mkfan::schema {
namespace {

constexpr std::size_t most_path_chars = 200;
constexpr std::size_t most_address_bytes = 2048;

/// The address that `reference` means at `base`, without its fragment.
std::string absolute(const std::string& base, std::string_view reference) {
  std::string address{reference.substr(0, reference.find('#'))};
  if (address.empty()) {
    return base;
  }
  if (address.find(':') < address.find('/')) {
    return address;
  }
  if (address.starts_with("//")) {
    return base.substr(0, base.find(':') + 1) + address;
  }
  const std::size_t host = base.find("//");
  const std::size_t path = host == std::string::npos ? 0 : std::min(base.find('/', host + 2), base.size());
  const std::filesystem::path folder = ("/" / std::filesystem::path{base.substr(path)}).parent_path();
  return base.substr(0, path) + (folder / address).lexically_normal().string();
}

std::string percent_decoded(std::string text) {
  for (auto at = text.find('%'); at != std::string::npos && at + 2 < text.size();
       at = text.find('%', at + 1)) {
    unsigned char byte = 0;
    if (std::from_chars(&text[at + 1], &text[at + 3], byte, 16).ptr == &text[at + 3]) {
      text.replace(at, 3, 1, static_cast<char>(byte));
    }
  }
  return text;
}

/// One step of a JSON Pointer. Generators differ on whether they escape it for a URI, so both are read.
const value& child(const value& parent, std::string token) {
  for (auto at = token.find('~'); at != std::string::npos; at = token.find('~', at + 1)) {
    token.replace(at, 2, token.compare(at, 2, "~1") == 0 ? "/" : "~");
  }
  std::size_t index = parent.items().size();
  std::from_chars(token.data(), token.data() + token.size(), index);
  if (index < parent.items().size() && std::to_string(index) == token) {
    return parent.items()[index];
  }
  return parent[parent.entries().contains(token) ? token : percent_decoded(token)];
}

std::optional<site> follow(site at, std::string_view pointer) {
  const std::vector<std::string> tokens = split(pointer, '/');
  for (auto token = tokens.begin() + 1; token != tokens.end() && !at.content.is_null(); ++token) {
    at = at.enter(*token, child(at.content, *token));
  }
  return at.content.is_null() ? std::nullopt : std::optional{at};
}

bool is_any_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

bool holds_data(std::string_view keyword) {
  return is_any_of(keyword, {"const", "default", "enum", "example", "examples"});
}

bool holds_named_parts(std::string_view keyword) {
  return is_any_of(keyword, {"$defs", "definitions", "dependencies", "dependentRequired", "dependentSchemas",
                             "patternProperties", "properties"});
}

site site::enter(std::string_view step, const value& part) const {
  const std::string longer = path + "/" + std::string{first_code_points(step, most_path_chars)};
  const std::string address = absolute(base, part["$id"].text());
  return {part, std::string{first_code_points(longer, most_path_chars)},
          address.size() <= most_address_bytes ? address : base};
}

reference_index::reference_index(const value& document) : root_{site{}.enter("", document)} {
  root_.path = "#";
  by_address_.emplace(root_.base, root_);
  add_schema(root_);
}

void reference_index::add_schema(const site& at) {
  const std::string& id = at.content["$id"].text();
  if (!id.empty()) {
    by_address_.emplace(id.starts_with('#') ? at.base + id : at.base, at);  // Draft 7's anchor is "#name".
  }
  for (const char* keyword : {"$anchor", "$dynamicAnchor"}) {
    if (const std::string* name = at.content[keyword].if_string()) {
      by_address_.emplace(at.base + "#" + *name, at);
    }
  }
  for (const auto& [keyword, argument] : at.content.entries()) {
    if (holds_data(keyword)) {
      continue;
    }
    const site inner = at.enter(keyword, argument);
    if (holds_named_parts(keyword)) {
      for (const auto& [name, member] : argument.entries()) {
        add_schema(inner.enter(name, member));
      }
    } else {
      add_schema(inner);
    }
    for (std::size_t index = 0; index < argument.items().size(); ++index) {
      add_schema(inner.enter(std::to_string(index), argument.items()[index]));
    }
  }
}

std::optional<site> reference_index::resolve(const site& from, std::string_view reference) const {
  const std::string address = absolute(from.base, reference);
  const std::size_t mark = reference.find('#');
  const std::string fragment{mark == std::string_view::npos ? "" : reference.substr(mark + 1)};
  const bool is_anchor = !fragment.empty() && !fragment.starts_with('/');
  const auto found = by_address_.find(is_anchor ? address + "#" + fragment : address);
  if (found == by_address_.end()) {
    return std::nullopt;
  }
  if (is_anchor) {
    return found->second;
  }
  // Some generators give each definition an `$id`, and yet point from the top of the file.
  const std::optional<site> target = follow(found->second, fragment);
  return target || mark != 0 ? target : follow(root_, fragment);
}

}  // namespace mkfan::schema
