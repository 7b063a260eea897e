#include "actors/node/membership.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// Time for the others to answer a new node's roll call.
constexpr duration introduction = 100ms;
/// Each node gives the one before it in a run's order this long to claim.
constexpr duration turn = 1s;
/// A coordinator gathers changes for this long before it passes them on.
constexpr duration news_delay = 50ms;

duration lease_of(const pb::Presence& presence) {
  return std::chrono::milliseconds{presence.lease_ms()};
}

duration beat_for(duration lease) {
  return std::min<duration>(1s, lease / 6);
}

bool changes_summary(const pb::Presence& before, const pb::Presence& after) {
  return before.node().empty() || before.draining() != after.draining() ||
         !std::ranges::equal(before.calling(), after.calling());
}

}  // namespace

membership::membership(std::string node, std::string name, duration lease, instant now)
    : node_{std::move(node)},
      name_{std::move(name)},
      lease_{lease},
      beat_{beat_for(lease)},
      ready_at_{now + introduction} {
  own_.set_node(node_);
}

/// A displaced coordinator speaks to all for as long as it owns a run, and once more to take that back.
std::vector<std::string> membership::announce(pb::Presence& own) {
  const bool spoke_to_all = !own_.coordinators().empty();
  news_at_ = never;
  own_ = own;
  if (hears_all()) {
    for (const pb::Presence* each : first_nodes()) {
      own.add_coordinators(each->node());
    }
    std::map<std::string, std::size_t> callers = callers_heard();
    for (const std::string& provider : own.calling()) {
      ++callers[provider];
    }
    for (const auto& [provider, nodes] : callers) {
      pb::Callers& counted = *own.add_callers();
      counted.set_provider(provider);
      counted.set_nodes(static_cast<std::uint32_t>(nodes));
    }
    own_ = own;
  } else if (!spoke_to_all) {
    return {subjects::coordinators, subjects::echo(name_)};
  }
  return {subjects::everyone};
}

void membership::on_presence(const pb::Presence& heard, instant now) {
  if (heard.node() == node_) {
    clock_.on_echo(now);
    std::erase_if(peers_, [&](const auto& each) {
      return clock_.elapsed() - each.second.heard_at > lease_of(each.second.said);
    });
  } else {
    peer& sender = peers_[heard.node()];
    if (peers_.size() >= most_coordinators && !own_.coordinators().empty() &&
        changes_summary(sender.said, heard)) {
      news_at_ = std::min(news_at_, now + news_delay);
    }
    sender = {heard, clock_.elapsed()};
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
  const bool may_claim = now >= ready_at_ && is_coordinator();
  std::vector<std::string> runs;
  for (auto& [run, waiting] : open_) {
    if (owned.contains(run) || !may_claim) {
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
  instant first = std::min(now < ready_at_ ? ready_at_ : never, news_at_);
  for (const auto& [run, waiting] : open_) {
    first = waiting.look_at > now ? std::min(first, waiting.look_at) : first;
  }
  return first;
}

bool membership::has_successor() const {
  return std::ranges::any_of(
      peers_, [&](const auto& each) { return is_lively(each.second) && !each.second.said.draining(); });
}

/// The highest count stands, since a new coordinator has not heard every node yet. A count matters only while
/// this node is calling, and then it is among those counted.
std::map<std::string, std::size_t> membership::provider_sharers() const {
  std::map<std::string, std::size_t> others;
  if (hears_all()) {
    others = callers_heard();
  }
  for (const auto& [id, each] : peers_) {
    for (const pb::Callers& counted : each.said.callers()) {
      if (counted.nodes() > 1 && is_lively(each)) {
        std::size_t& most = others[counted.provider()];
        most = std::max<std::size_t>(most, counted.nodes() - 1);
      }
    }
  }
  return others;
}

/// A node that has missed a few beats is passed over, long before it is taken for dead.
bool membership::is_lively(const peer& other) const {
  return clock_.elapsed() - other.heard_at <= 3 * std::max(beat_, beat_for(lease_of(other.said)));
}

bool membership::is_coordinator() const {
  bool are_enough = false;
  for (const auto& [id, each] : peers_) {
    const auto& named = each.said.coordinators();
    if (is_lively(each)) {
      if (std::ranges::find(named, node_) != named.end()) {
        return true;
      }
      are_enough = are_enough || std::cmp_greater_equal(named.size(), most_coordinators);
    }
  }
  return !are_enough;
}

/// Those that should be the coordinators. One that drains comes last.
std::vector<const pb::Presence*> membership::first_nodes() const {
  std::vector<const pb::Presence*> nodes{&own_};
  for (const auto& [id, each] : peers_) {
    if (is_lively(each)) {
      nodes.push_back(&each.said);
    }
  }
  std::vector<const pb::Presence*> first(std::min(nodes.size(), most_coordinators));
  const auto place = [](const pb::Presence* node) {
    return std::pair{node->draining(), std::string_view{node->node()}};
  };
  std::ranges::partial_sort_copy(nodes, first, {}, place, place);
  return first;
}

std::map<std::string, std::size_t> membership::callers_heard() const {
  std::map<std::string, std::size_t> others;
  for (const auto& [id, each] : peers_) {
    for (const std::string& provider : each.said.calling()) {
      ++others[provider];
    }
  }
  return others;
}

/// Every coordinator orders them alike for one run and differently for the next, which spreads supervisors.
int membership::rank_for(const std::string& run) const {
  const std::uint64_t own = checksum(run + node_);
  return static_cast<int>(std::ranges::count_if(first_nodes(), [&](const pb::Presence* each) {
    return !each->draining() && checksum(run + each->node()) < own;
  }));
}

}  // namespace mkfan
