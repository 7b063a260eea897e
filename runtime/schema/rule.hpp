#pragma once

#include <cstddef>
#include <deque>
#include <limits>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "runtime/schema/formats.hpp"
#include "runtime/schema/pattern.hpp"
#include "runtime/value/value.hpp"

/// The parts of the validator. Other layers check values through `json_schema`.
namespace mkfan::schema {

enum type_bit : unsigned {
  null_type = 1,
  boolean_type = 2,
  integer_type = 4,
  fraction_type = 8,
  string_type = 16,
  array_type = 32,
  object_type = 64,
  any_type = 127,
};

struct count_range {
  std::size_t least = 0;
  std::size_t most = std::numeric_limits<std::size_t>::max();
};

struct bound {
  value limit;  ///< Null when there is none.
  bool exclusive = false;
};

/// One schema or subschema, in the same terms whichever draft spelled it. A null pointer asks nothing.
struct rule {
  value source;         ///< The object that states it.
  value_map keywords;   ///< Those that check something and are not in `all_of`, for messages.
  bool shared = false;  ///< Several rules lead here, so one value may meet it many times.

  bool nullable = false;
  unsigned types = any_type;
  std::unordered_set<std::string> choices;  ///< Each an `identity_of`. Empty when there is no `enum`.
  std::vector<const format*> formats;

  bound minimum;
  bound maximum;
  value multiple_of;

  count_range length;
  std::optional<pattern> text_pattern;
  bool holds_json = false;
  const rule* content = nullptr;  ///< For the JSON that the text spells.

  std::vector<const rule*> prefix_items;
  const rule* other_items = nullptr;
  bool closed_list = false;
  count_range item_count;
  bool unique_items = false;
  const rule* contains = nullptr;
  count_range contained{.least = 1};
  const rule* unevaluated_items = nullptr;

  std::unordered_map<std::string, const rule*> properties;
  std::vector<std::pair<pattern, const rule*>> pattern_properties;
  const rule* other_properties = nullptr;
  bool closed_object = false;
  const rule* property_names = nullptr;
  value_list required;
  count_range key_count;
  std::vector<std::pair<std::string, const rule*>> dependents;  ///< Each holds when its key is there.
  const rule* unevaluated_properties = nullptr;

  std::vector<const rule*> all_of;  ///< With `$ref`, `const` and exclusive bounds, in the order written.
  std::vector<const rule*> any_of;
  std::vector<const rule*> one_of;
  const rule* negated = nullptr;
  const rule* condition = nullptr;
  const rule* then = nullptr;
  const rule* otherwise = nullptr;
};

/// A whole schema. Its rules point at one another, so it may be moved but not copied.
struct rule_set {
  rule_set() = default;
  rule_set(rule_set&&) = default;
  rule_set& operator=(rule_set&&) = default;

  [[nodiscard]] const rule& root() const { return rules.front(); }

  std::deque<rule> rules;
  std::unordered_map<const value_map*, rule*> by_source;  ///< By the address of a `source`.
  bool is_recursive = false;
  bool has_unevaluated = false;
};

}  // namespace mkfan::schema
