#include "runtime/schema/schema.hpp"
#include "base/assert.hpp"
#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// The first line is a schema, or else a pattern. Each later line is a value, or else a text.
/// The schema is refused, or it gives each value a verdict that a model can read.
void try_input(std::string_view bytes) try {
  const std::vector<std::string> lines = split(to_valid_utf8(bytes), '\n');
  const json_schema schema{parse_json(lines.front()).value_or(value_map{{"pattern", lines.front()}})};
  for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
    const std::string reason = schema.violation(parse_json(*line).value_or(*line)).value_or("$");
    MKFAN_ASSERT(reason.find('$') != std::string::npos && !find_invalid_utf8(reason));
  }
} catch (const input_error& refusal) {
  MKFAN_ASSERT(refusal.findings().front().message.starts_with("at #"));
}

}  // namespace mkfan::fuzz
