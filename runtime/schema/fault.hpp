#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/value/value.hpp"

namespace mkfan::schema {

struct rule;
struct fault;
/// Null when all is well.
using fault_ptr = std::shared_ptr<const fault>;

enum class breach {
  type,
  choices,
  format,
  minimum,
  maximum,
  multiple_of,
  length,
  pattern,
  not_json,
  item_count,
  extra_item,
  repeated_item,
  contained,
  key_count,
  extra_key,
  missing_keys,
  unevaluated,
  negated,
  several_fit,
  // The rest have causes.
  in_part,
  in_key,
  in_content,
  all_of,
  none_fits,
};

/// How a value breaks a rule. It is put into words only if it turns out to matter.
struct fault {
  breach kind;
  const rule* broken;
  value content;
  std::size_t number = 0;  ///< The position of the part or the format, or the count that is wrong.
  std::vector<fault_ptr> causes;
  std::size_t height = 0;  ///< The longest chain of causes below it.
};

/// Thrown when a check cannot be finished. It passes through `not` and `anyOf`, and fails the whole value.
struct undecided {
  std::string reason;  ///< To follow the path.
  std::string path;    ///< Below `$`. It grows on the way out.
};

[[nodiscard]] undecided too_slow(const std::string& against);
[[nodiscard]] undecided too_deep();

/// Throws `undecided` rather than make a chain of causes too long to follow.
[[nodiscard]] fault_ptr make_fault(breach kind, const rule& broken, const value& content,
                                   std::size_t number = 0, std::vector<fault_ptr> causes = {});

/// The way from a list or an object to its part at `position`: `[2]` or `.label`.
[[nodiscard]] std::string step_to(const value& whole, std::size_t position);

}  // namespace mkfan::schema
