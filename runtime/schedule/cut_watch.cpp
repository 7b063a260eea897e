#include "runtime/schedule/cut_watch.hpp"

#include <algorithm>
#include <bit>

namespace mkfan {
namespace {

/// No server's window is smaller.
constexpr std::int64_t least_cut_tokens = 1000;
/// Prose has four or five.
constexpr std::int64_t most_bytes_per_token = 7;
/// A chat template may be cut at a token's end or before it.
constexpr std::int64_t least_play = 2;

/// Windows are powers of two, and servers keep a few tokens aside.
bool fills_a_window(std::int64_t tokens) {
  constexpr std::uint64_t kept_aside = 4;
  const auto count = static_cast<std::uint64_t>(tokens);
  return std::bit_floor(count + kept_aside) + kept_aside >= count;
}

}  // namespace

cut_watch::finding cut_watch::observe(prompt_count reply) {
  const auto bytes = static_cast<std::int64_t>(reply.bytes);
  if (reply.tokens < least_cut_tokens || reply.tokens > bytes) {
    return finding::whole;
  }
  auto& [least, most, passed] =
      seen_.try_emplace(reply.tokens, sightings{reply.bytes, reply.bytes}).first->second;
  least = std::min(least, reply.bytes);
  most = std::max(most, reply.bytes);
  const bool is_odd = reply.bytes * 10 >= least * 11 || reply.bytes * 10 <= most * 9 ||
                      bytes > reply.tokens * most_bytes_per_token || fills_a_window(reply.tokens);
  const finding known = classify(reply);
  const finding found = known == finding::doubtful && !is_odd ? finding::whole : known;
  passed += found == finding::whole ? 1 : 0;
  return found;
}

cut_watch::finding cut_watch::classify(prompt_count doubted) const {
  if (std::ranges::any_of(cuts_, [&](const known_cut& each) { return each.left.matches(doubted.tokens); })) {
    return finding::cut;
  }
  const bool is_cleared = refuses_ || (doubted.bytes <= whole_.bytes && doubted.tokens <= whole_.tokens);
  return is_cleared ? finding::whole : finding::doubtful;
}

cut_watch::finding cut_watch::probed(prompt_count doubted, prompt_count padded) {
  const std::int64_t growth = padded.tokens - doubted.tokens;
  // A server that keeps half its window counts far less for the copy than for a prompt that just fitted.
  const bool only_the_copy = growth * 4 < -doubted.tokens;
  if (padded.tokens == 0) {
    refuses_ = true;
  } else if (growth * 20 > doubted.tokens) {
    whole_ = {std::max(whole_.bytes, padded.bytes), std::max(whole_.tokens, padded.tokens)};
  } else if (only_the_copy) {
    whole_ = {std::max(whole_.bytes, doubted.bytes), std::max(whole_.tokens, doubted.tokens)};
    learn({padded.tokens, least_play});
  } else {
    learn({doubted.tokens, least_play + 2 * std::abs(growth)});
    return finding::cut;
  }
  return finding::whole;
}

void cut_watch::learn(remnant left) {
  if (std::ranges::any_of(cuts_, [&](const known_cut& each) { return each.left.tokens == left.tokens; })) {
    return;
  }
  known_cut& added = cuts_.emplace_back(known_cut{left});
  for (const auto& [tokens, each] : seen_) {
    added.missed += left.matches(tokens) ? each.passed : 0;
  }
}

}  // namespace mkfan
