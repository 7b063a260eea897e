#include "base/assert.hpp"
#include "base/text.hpp"
#include "runtime/interpreter/json_in_reply.hpp"
#include "runtime/interpreter/verdict.hpp"
#include "runtime/value/json.hpp"
#include "tests/fuzz/target.hpp"

namespace mkfan::fuzz {

/// A choice is never invented, and a second value beside a reply's own makes it unusable.
void try_input(std::string_view bytes) {
  constexpr std::int64_t none = -7;
  const std::string reply = to_valid_utf8(bytes);
  const bool has_digit = reply.find_first_of("0123456789") != std::string::npos;
  MKFAN_ASSERT(has_digit || !lenient_choice(reply));
  MKFAN_ASSERT(has_digit || strict_choice(reply, none).value_or(judge_choice{none}).number == none);
  if (const auto found = json_in_reply(reply); found && (found->is_list() || found->if_map() != nullptr)) {
    MKFAN_ASSERT(parse_json(to_json(*found)) == *found);
    MKFAN_ASSERT(!json_in_reply("[1] " + reply));
  }
}

}  // namespace mkfan::fuzz
