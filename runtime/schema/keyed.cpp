#include "runtime/schema/keyed.hpp"

#include <algorithm>
#include <deque>

#include "runtime/schema/references.hpp"

namespace mkfan {
namespace {

using schema::site;

/// What references went by. They now name definitions alone.
constexpr std::string_view addresses[] = {"$defs",   "definitions",    "$id",
                                          "$anchor", "$dynamicAnchor", "$schema"};

/// Copies a schema, and each part that it refers to, into one flat `$defs`.
class flattener {
public:
  explicit flattener(const value& document) : references_{document} {}

  value_map definitions() {
    reference_to(references_.root());
    value_map all;
    for (std::size_t index = 0; index < targets_.size(); ++index) {
      all.set(name_of(index), copy(targets_[index]));
    }
    return all;
  }

private:
  static std::string name_of(std::size_t index) {
    return index == 0 ? "row" : "part" + std::to_string(index);
  }

  std::string reference_to(const site& target) {
    const auto [known, is_new] =
        indexes_.try_emplace({target.content.if_map(), target.content.truthy()}, targets_.size());
    if (is_new) {
      targets_.push_back(target);
    }
    return "#/$defs/" + name_of(known->second);
  }

  value copy(const site& at) {
    if (at.content.if_list() != nullptr) {
      value_list items;
      for (const value& item : at.content.items()) {
        items.push_back(copy(at.enter("", item)));
      }
      return items;
    }
    value_map copied;
    for (const auto& [keyword, argument] : at.content.entries()) {
      if (std::ranges::count(addresses, keyword) == 0) {
        copied.set(keyword, copy_argument(at, keyword, argument));
      }
    }
    return at.content.if_map() != nullptr ? value{std::move(copied)} : at.content;
  }

  value copy_argument(const site& at, const std::string& keyword, const value& argument) {
    if (keyword == "$ref") {
      const std::optional<site> target = references_.resolve(at, argument.text());
      return target ? value{reference_to(*target)} : argument;
    }
    if (schema::holds_data(keyword)) {
      return argument;
    }
    if (!schema::holds_named_parts(keyword)) {
      return copy(at.enter(keyword, argument));
    }
    value_map members;
    for (const auto& [name, member] : argument.entries()) {
      members.set(name, copy(at.enter(name, member)));
    }
    return members;
  }

  schema::reference_index references_;
  std::deque<site> targets_;
  std::map<std::pair<const value_map*, bool>, std::size_t> indexes_;  ///< `true` and `false` are no maps.
};

}  // namespace

value keyed_schema(const value& row_schema, const std::vector<std::string>& keys) {
  const value row = value_map{{"$ref", "#/$defs/row"}};
  value_map properties;
  for (const std::string& key : keys) {
    properties.set(key, row);
  }
  return value_map{{"type", "object"},
                   {"properties", std::move(properties)},
                   {"required", value_list{keys.begin(), keys.end()}},
                   {"additionalProperties", false},
                   {"$defs", flattener{row_schema.is_null() ? value_map{} : row_schema}.definitions()}};
}

}  // namespace mkfan
