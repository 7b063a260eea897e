#include "actors/node/ownership.hpp"

#include <algorithm>

namespace mkfan {

ownership::ownership(std::string node, std::string name, duration lease, instant now)
    : node_{std::move(node)}, name_{std::move(name)}, lease_{lease}, cluster_{node_, name_, lease, now} {}

/// A run that loses the key it was listed by has most likely been removed. Handing it over makes even an idle
/// supervisor write, and so find out; and it does no harm to a run that is still there.
void ownership::on_open_runs(registry::key_lists open) {
  for (const std::string& run : hosted_) {
    if (!entrusted_.contains(run) && has_lost_its_keys(run, open)) {
      unlisted_.insert(run);
    }
  }
  open_ = std::move(open);
  std::set<std::string> runs;
  for (const auto& [run, keys] : open_) {
    runs.insert(run);
  }
  cluster_.set_open_runs(runs);
  std::erase_if(restarts_, [&](const auto& each) {
    return !runs.contains(each.first) && !entrusted_.contains(each.first);
  });
}

void ownership::drain() {
  draining_ = true;
  worker_is_idle_.reset();
}

std::optional<supervising::claim> ownership::on_loaded(const std::string& run, const std::string& owner) {
  std::optional<supervising::claim> claim = wants_runs() ? claim_on(run, owner) : std::nullopt;
  loading_.erase(run);
  reclaiming_.erase(run);
  if (claim) {
    hosted_.insert(run);
  }
  return claim;
}

bool ownership::on_fault(const std::string& run) {
  restarts& so_far = restarts_[run];
  if (so_far.count == most_restarts) {
    return false;
  }
  ++so_far.count;
  ++so_far.stray_appends;
  reclaim(run);
  return true;
}

bool ownership::on_deposed(const std::string& run) {
  const auto found = restarts_.find(run);
  if (found == restarts_.end() || found->second.stray_appends == 0) {
    return false;
  }
  --found->second.stray_appends;
  reclaim(run);
  return true;
}

void ownership::forget(const std::string& run) {
  for (std::set<std::string>* runs : {&entrusted_, &loading_, &hosted_, &reclaiming_, &unlisted_}) {
    runs->erase(run);
  }
  restarts_.erase(run);
}

ownership::effects ownership::flush(instant now) {
  effects due;
  if (!worker_is_idle_) {
    return due;
  }
  if (wants_runs()) {
    for (const std::set<std::string>* runs : {&entrusted_, &reclaiming_}) {
      for (const std::string& run : *runs) {
        start_loading(run, due);
      }
    }
    for (const std::string& run : cluster_.due(hosted_, now)) {
      start_loading(run, due);
    }
  }
  const std::set<std::string>& leaving = wants_runs() ? unlisted_ : hosted_;
  due.hand_overs.assign(leaving.begin(), leaving.end());
  unlisted_.clear();
  due.has_drained = draining_ && *worker_is_idle_ && hosted_.empty();
  return due;
}

std::vector<std::string> ownership::announce(pb::Presence& presence) {
  presence.set_node(node_);
  presence.set_name(name_);
  presence.set_draining(draining_);
  presence.set_lease_ms(static_cast<std::uint32_t>(to_ms(lease_)));
  presence.mutable_runs()->Assign(hosted_.begin(), hosted_.end());
  return cluster_.announce(presence);
}

/// The last node to drain keeps its runs, and claims others, until its own replies are in their journals.
bool ownership::wants_runs() const {
  return !draining_ || (!cluster_.has_successor() && !worker_is_idle_.value_or(false));
}

bool ownership::has_lost_its_keys(const std::string& run, const registry::key_lists& open) const {
  const auto before = open_.find(run);
  const auto now = open.find(run);
  return now == open.end() || (before != open_.end() &&
                               std::ranges::find_first_of(now->second, before->second) == now->second.end());
}

/// After a fault the claim says that nobody died, so this node's worker keeps its calls and its permits.
std::optional<supervising::claim> ownership::claim_on(const std::string& run, const std::string& owner) {
  if (reclaiming_.contains(run) && owner == node_) {
    return supervising::claim{node_, name_, false};
  }
  return entrusted_.contains(run) ? supervising::claim{node_, name_, true} : cluster_.consider(run, owner);
}

void ownership::reclaim(const std::string& run) {
  hosted_.erase(run);
  unlisted_.erase(run);
  reclaiming_.insert(run);
}

void ownership::start_loading(const std::string& run, effects& due) {
  if (!hosted_.contains(run) && loading_.insert(run).second) {
    const auto listed = open_.find(run);
    due.loads.push_back({run, listed != open_.end() ? listed->second : std::vector<std::string>{}});
  }
}

}  // namespace mkfan
