#include "runtime/yaml/scalar.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {
namespace {

void require_printable(const value& content) {
  MKFAN_ASSERT(!find_invalid_utf8(to_json(content)));
}

}  // namespace

/// A scalar that stays text is unchanged, and a document is read or refused with a diagnostic.
void try_input(std::string_view bytes) {
  const std::string text = to_valid_utf8(bytes);
  const value typed = type_plain_scalar(text);
  MKFAN_ASSERT(typed.if_string() == nullptr || typed.text() == text);
  require_printable(typed);
  for (const char* tag : {"int", "float", "bool", "null", "str"}) {
    require_printable(type_tagged_scalar(text, std::string{"tag:yaml.org,2002:"} + tag).value_or(value{}));
  }
  try {
    require_printable(parse_yaml(bytes, "fuzz.yaml").root);
  } catch (const input_error& refusal) {
    MKFAN_ASSERT(!find_invalid_utf8(refusal.what()));
  }
}

}  // namespace mkfan::fuzz
