#include "workers/providers/ending.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "workers/http/redaction.hpp"
#include "workers/providers/reasoning_tags.hpp"
#include "workers/providers/signs.hpp"

namespace mkfan {
namespace {

// Parts of a reason, since providers add to them: `content_filter: RECITATION`, `model_length`.
constexpr std::string_view filtered[] = {"filter",     "refusal", "safety",    "recitation", "guardrail",
                                         "prohibited", "blocked", "blocklist", "blacklist",  "spii",
                                         "sensitive",  "toxic",   "moderat",   "policy",     "model_armor"};
constexpr std::string_view out_of_tokens[] = {"length",      "max_token",   "max_output",    "max_new_tokens",
                                              "token_limit", "error_limit", "context_window"};
// Whole reasons: `incomplete` is not `complete`.
constexpr std::string_view whole[] = {"",    "stop",      "end_turn", "stop_sequence",
                                      "eos", "eos_token", "complete"};

bool is_whole(const std::string& reason, const provider_config& provider) {
  const auto is_it = [&](std::string_view good) { return ascii_lower(good) == reason; };
  return std::ranges::any_of(whole, is_it) || std::ranges::any_of(provider.finish_reasons, is_it);
}

}  // namespace

void read_ending(call_result& reply, const model_call& call, const provider_config& provider) {
  if (reply.status != call_status::ok) {
    return;
  }
  const std::string reason = ascii_lower(trim(reply.finish_reason));
  if (shows(reason, filtered)) {
    reply.status = call_status::refused;
    reply.text = one_line_cause(fmt::format("the reply was withheld ({})", reply.finish_reason), {});
    return;
  }
  reply.truncated = reply.truncated || shows(reason, out_of_tokens);
  reply.broken_off = !reply.truncated && !is_whole(reason, provider);
  separate_reasoning(reply, call);
}

}  // namespace mkfan
