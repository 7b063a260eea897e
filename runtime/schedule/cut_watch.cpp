#include "runtime/schedule/cut_watch.hpp"

#include <algorithm>
#include <cstdlib>

namespace mkfan {
namespace {

/// No server's window is smaller.
constexpr std::int64_t least_cut_tokens = 1000;
/// Prose has four or five.
constexpr std::int64_t most_bytes_per_token = 7;
/// A chat template may be cut at a token's end or before it.
constexpr std::int64_t least_play = 2;

bool is_too_dense(prompt_count reply) {
  return static_cast<std::int64_t>(reply.bytes) > reply.tokens * most_bytes_per_token;
}

}  // namespace

cut_watch::finding cut_watch::observe(prompt_count reply) {
  if (reply.tokens < least_cut_tokens) {
    return finding::whole;
  }
  auto& [least, most] = seen_.try_emplace(reply.tokens, byte_range{reply.bytes, reply.bytes}).first->second;
  least = std::min(least, reply.bytes);
  most = std::max(most, reply.bytes);
  const bool shares_its_count = reply.bytes * 10 >= least * 11 || reply.bytes * 10 <= most * 9;
  return remnant_ || shares_its_count || is_too_dense(reply) ? settle(reply) : finding::whole;
}

cut_watch::finding cut_watch::settle(prompt_count doubted) const {
  if (!remnant_) {
    return doubted.bytes <= whole_up_to_ ? finding::whole : finding::doubtful;
  }
  const bool is_cut = std::abs(doubted.tokens - remnant_->tokens) <= remnant_->play ||
                      (doubted.bytes >= remnant_->least_bytes && is_too_dense(doubted));
  return is_cut ? finding::cut : finding::whole;
}

cut_watch::finding cut_watch::probed(prompt_count doubted, prompt_count padded) {
  const std::int64_t growth = padded.tokens - doubted.tokens;
  if (padded.tokens == 0 || growth * 20 > doubted.tokens) {
    whole_up_to_ = std::max(whole_up_to_, padded.bytes);
    return finding::whole;
  }
  // A server that keeps half its window counts far less for the copy than for a prompt that just fitted.
  const bool only_the_copy = growth * 4 < -doubted.tokens;
  remnant_ = only_the_copy ? remnant{padded.tokens, least_play, padded.bytes}
                           : remnant{doubted.tokens, least_play + 2 * std::abs(growth), doubted.bytes};
  return only_the_copy ? finding::whole : finding::cut;
}

}  // namespace mkfan
