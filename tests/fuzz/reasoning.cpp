#include "base/assert.hpp"
#include "base/text.hpp"
#include "tests/fuzz/target.hpp"
#include "workers/providers/reasoning_tags.hpp"

namespace mkfan::fuzz {

/// The answer is a valid piece of the reply, and has no more reasoning to give.
void try_input(std::string_view bytes) {
  const std::string text = to_valid_utf8(bytes);
  call_result reply{.text = text};
  separate_reasoning(reply, {});
  const std::string answer = reply.text;
  MKFAN_ASSERT(text.find(answer) != std::string::npos && !find_invalid_utf8(answer));
  separate_reasoning(reply, {});
  MKFAN_ASSERT(reply.text == answer);
}

}  // namespace mkfan::fuzz
