#include "base/assert.hpp"
#include "base/text.hpp"
#include "runtime/check/stray_placeholders.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// What is reported stands in the source, and cuts no character in two.
void try_input(std::string_view bytes) {
  const std::string source = to_valid_utf8(bytes);
  const template_setting setting{[](const std::string& name) { return name == "item"; }, true};
  for (const stray_placeholder& each : find_stray_placeholders(source, setting)) {
    MKFAN_ASSERT(source.find(each.written) != std::string::npos);
    MKFAN_ASSERT(!find_invalid_utf8(each.written + each.meant));
  }
}

}  // namespace mkfan::fuzz
