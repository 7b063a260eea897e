#include "runtime/machine/placeholder_check.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_neighbours = 500;
constexpr std::size_t most_listed = 12;

}  // namespace

std::string as_key(std::string_view name) {
  if (word_length(name) == name.size()) {
    return std::string{name};
  }
  std::string key;
  while (!name.empty()) {
    const std::string_view word = name.substr(0, word_length(name));
    key += (key.empty() || word.empty() ? "" : "_") + ascii_lower(word);
    name.remove_prefix(word.empty() ? first_code_points(name, 1).size() : word.size());
  }
  return key;
}

placeholder_check::placeholder_check(const std::vector<row_field>& fields) {
  std::set<std::vector<std::string>> distinct;
  for (const row_field& field : fields) {
    if (!field.keys.empty() && distinct.insert(field.keys).second) {
      unseen_.push_back({field});
    }
  }
}

void placeholder_check::observe(const value& row) {
  any_row_ = true;
  std::erase_if(unseen_, [&](unseen& each) { return each.look_in(row); });
}

bool placeholder_check::unseen::look_in(const value& row) {
  const std::vector<std::string>& keys = field.keys;
  const value* at = &row;
  std::size_t depth = 0;
  for (; depth < keys.size() && at->entries().contains(keys[depth]); ++depth) {
    at = &(*at)[keys[depth]];
  }
  if (depth > reached) {
    reached = depth;
    neighbours.clear();
  }
  for (const auto& entry : at->entries()) {
    if (depth == reached && neighbours.size() < most_neighbours) {
      neighbours.insert(entry.first);
    }
  }
  return depth == keys.size();
}

std::string placeholder_check::unseen::spelling() const {
  const bool names_the_key = split(field.written, '.').size() > field.keys.size() - reached;
  return names_the_key ? field.written : fmt::format("item.{}", fmt::join(field.keys, "."));
}

std::string placeholder_check::unseen::remedy() const {
  const std::vector<std::string>& keys = field.keys;
  std::vector<std::string> way = split(spelling(), '.');
  way.resize(way.size() - (keys.size() - reached));
  const std::string parent = fmt::format("{}", fmt::join(way, "."));
  std::vector<std::string> names{neighbours.begin(), neighbours.end()};
  if (names.empty()) {
    return fmt::format("{0} has no fields in any row; use {{{{{0}}}}}", parent);
  }
  if (const auto nearest = nearest_name(keys[reached], names)) {
    const std::string key = as_key(*nearest);
    return key != keys[reached] ? fmt::format("did you mean {{{{{}.{}}}}}?", parent, key)
                                : fmt::format("rename the rows' key '{}' to '{}'", *nearest, key);
  }
  if (names.size() > most_listed) {
    names.resize(most_listed);
    names.emplace_back("…");
  }
  return fmt::format("{} has: {}", parent, fmt::join(names, ", "));
}

std::vector<diagnostic> placeholder_check::findings(const location& input) const {
  std::vector<diagnostic> found;
  for (const unseen& each : unseen_) {
    if (any_row_) {
      found.push_back({.code = "unknown-item-field",
                       .where = input,
                       .message = fmt::format("no row provides {{{{{}}}}}", each.spelling()),
                       .remedy = each.remedy()});
    }
  }
  return found;
}

}  // namespace mkfan
