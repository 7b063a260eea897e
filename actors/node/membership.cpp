#include "actors/node/membership.hpp"

#include "base/hash.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// Time for the others to answer a new node's roll call.
constexpr duration introduction = 100ms;
/// Each node gives the one before it in a run's order this long to claim.
constexpr duration turn = 1s;

}  // namespace

membership::membership(std::string node, std::string name, duration lease, instant now)
    : node_{std::move(node)},
      name_{std::move(name)},
      lease_{lease},
      beat_{std::min<duration>(1s, lease / 6)},
      ready_at_{now + introduction} {}

void membership::on_presence(const pb::Presence& heard, instant now) {
  if (heard.node() == node_) {
    clock_.on_echo(now);
    std::erase_if(peers_, [&](const auto& each) {
      return clock_.elapsed() - each.second.heard_at > std::chrono::milliseconds{each.second.said.lease_ms()};
    });
  } else {
    peers_[heard.node()] = {heard, clock_.elapsed()};
  }
  for (const std::string& run : heard.runs()) {
    if (const auto found = open_.find(run); found != open_.end()) {
      found->second = {never, clock_.elapsed()};
    }
  }
}

void membership::set_open_runs(const std::set<std::string>& runs) {
  std::erase_if(open_, [&](const auto& each) { return !runs.contains(each.first); });
  for (const std::string& run : runs) {
    open_.emplace(run, orphan{never, clock_.elapsed()});
  }
}

std::vector<std::string> membership::due(const std::set<std::string>& hosted, instant now) {
  std::set<std::string_view> owned{hosted.begin(), hosted.end()};
  for (const auto& [id, each] : peers_) {
    owned.insert(each.said.runs().begin(), each.said.runs().end());
  }
  std::vector<std::string> runs;
  for (auto& [run, waiting] : open_) {
    if (owned.contains(run) || now < ready_at_) {
      waiting.look_at = never;
      continue;
    }
    if (waiting.look_at == never) {
      waiting.look_at = now + rank_for(run) * turn;
    }
    if (waiting.look_at <= now) {
      waiting.look_at = now + turn;
      runs.push_back(run);
    }
  }
  return runs;
}

std::optional<supervising::claim> membership::consider(const std::string& run, const std::string& owner) {
  const auto found = open_.find(run);
  if (!owner.empty() && (found == open_.end() || clock_.elapsed() - found->second.since < lease_)) {
    return std::nullopt;
  }
  return supervising::claim{node_, name_, !owner.empty() && owner != node_ && !peers_.contains(owner)};
}

instant membership::next_wake(instant now) const {
  instant first = now < ready_at_ ? ready_at_ : never;
  for (const auto& [run, waiting] : open_) {
    first = waiting.look_at > now ? std::min(first, waiting.look_at) : first;
  }
  return first;
}

bool membership::has_successor() const {
  return std::any_of(peers_.begin(), peers_.end(),
                     [](const auto& each) { return !each.second.said.draining(); });
}

std::map<std::string, std::size_t> membership::provider_sharers() const {
  std::map<std::string, std::size_t> others;
  for (const auto& [id, each] : peers_) {
    for (const std::string& provider : each.said.calling()) {
      ++others[provider];
    }
  }
  return others;
}

/// Every node orders the nodes alike for one run and differently for the next, which spreads supervisors.
/// A node that has missed a few beats is passed over, long before it is taken for dead.
int membership::rank_for(const std::string& run) const {
  const std::uint64_t own = checksum(run + node_);
  return static_cast<int>(std::count_if(peers_.begin(), peers_.end(), [&](const auto& each) {
    return !each.second.said.draining() && clock_.elapsed() - each.second.heard_at <= 3 * beat_ &&
           checksum(run + each.first) < own;
  }));
}

}  // namespace mkfan
