#include "actors/worker/call_queue.hpp"

namespace mkfan::working {

void call_queue::set_limits(const std::string& provider, const provider_limits& limits, instant now) {
  lines_[provider].limits = limits;
  split_limits(now);
}

void call_queue::share_with(std::map<std::string, std::size_t> others, instant now) {
  others_ = std::move(others);
  split_limits(now);
}

void call_queue::split_limits(instant now) {
  for (auto& [provider, each] : lines_) {
    const auto nodes = static_cast<double>(others_[provider] + 1);
    each.pace.set_limits(each.limits.requests_per_minute.value_or(0) / nodes,
                         each.limits.tokens_per_minute.value_or(0) / nodes, now);
  }
}

void call_queue::pump(instant now, const starter& start) {
  for (auto& [provider, each] : lines_) {
    for (; !each.waiting.empty() && in_flight() < slots_ && each.pace.ready_at() <= now;
         each.waiting.pop_front()) {
      if (const std::optional<governor::ticket> attempt = start(each.waiting.front())) {
        governor* pace = provider.empty() ? nullptr : &each.pace;
        in_flight_[each.waiting.front().number] = {
            pace, pace != nullptr ? pace->on_start(*attempt, now) : *attempt};
      }
    }
  }
}

bool call_queue::on_result(std::uint64_t job, const call_result& result, instant now) {
  const auto [pace, attempt] = in_flight_.extract(job).mapped();
  return pace != nullptr && pace->on_result(result, attempt, now);
}

void call_queue::abandoned(std::uint64_t job) {
  if (governor* pace = in_flight_.extract(job).mapped().first) {
    pace->on_abandoned();
  }
}

bool call_queue::is_paused(const std::string& provider, instant now) const {
  const auto found = lines_.find(provider);
  return found != lines_.end() && found->second.pace.paused(now);
}

bool call_queue::is_paced(const std::string& provider, instant now) const {
  const auto found = lines_.find(provider);
  if (found == lines_.end() || found->second.waiting.empty()) {
    return false;
  }
  const instant turn = found->second.pace.ready_at();
  return turn > now && turn != never;
}

instant call_queue::next_wake() const {
  instant first = never;
  for (const auto& [provider, each] : lines_) {
    if (!each.waiting.empty() && in_flight() < slots_) {
      first = std::min(first, each.pace.ready_at());
    }
  }
  return first;
}

}  // namespace mkfan::working
