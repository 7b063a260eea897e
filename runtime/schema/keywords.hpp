#pragma once

#include <string>

#include "runtime/schema/references.hpp"
#include "runtime/schema/rule.hpp"

namespace mkfan::schema {

/// Thrown for a part of a schema that is malformed or would not be enforced.
struct refusal {
  std::string path;
  std::string cause;
  std::string remedy;
};

enum class applied_to { same_value, part };

/// Where the rules of subschemas come from. A rule that it gives may not have been filled in yet.
class rule_source {
public:
  virtual ~rule_source() = default;
  [[nodiscard]] virtual const rule* subschema(const site& at, applied_to target) = 0;
  [[nodiscard]] virtual const reference_index& references() const = 0;
};

/// The rule that the keywords of one object state. Throws `refusal`.
[[nodiscard]] rule read_keywords(const site& object, rule_source& source);

}  // namespace mkfan::schema
