#include "runtime/machine/template.hpp"
#include "base/assert.hpp"
#include "base/text.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// The literals and the placeholders, in turn, are the whole source.
void try_input(std::string_view bytes) {
  const std::string source = to_valid_utf8(bytes);
  const text_template parsed = parse_template(source);
  MKFAN_ASSERT(parsed.literals.size() == parsed.placeholders.size() + 1);
  std::string_view rest = source;
  for (std::size_t i = 0; i < parsed.placeholders.size(); ++i) {
    MKFAN_ASSERT(rest.starts_with(parsed.literals[i] + "{{"));
    rest.remove_prefix(parsed.literals[i].size());
    MKFAN_ASSERT(parsed.placeholders[i].offset == source.size() - rest.size());
    const std::size_t close = rest.find("}}");
    MKFAN_ASSERT(trim(rest.substr(2, close - 2)) == parsed.placeholders[i].path);
    rest.remove_prefix(close + 2);
  }
  MKFAN_ASSERT(rest == parsed.literals.back());
}

}  // namespace mkfan::fuzz
