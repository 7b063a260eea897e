#include "actors/supervisor/backlog.hpp"

#include <algorithm>
#include <utility>

#include "wire/journal/questions.hpp"

namespace mkfan::supervising {
namespace {

/// A seed that is redone takes memory until its task ends, so seeding waits for the workers.
constexpr std::size_t most_started = 16'384;

const std::string no_item;

/// Whether the group is about to stop for its early failures. One slow branch must not let all the rest be
/// paid for meanwhile.
bool awaits_early_verdict(const run_state& run, const open_group& group) {
  const std::uint64_t failed = group.header().early_failures();
  if (failed < early_branches / 2 || group.header().width() <= early_branches) {
    return false;
  }
  std::uint64_t unfinished = 0;
  for (auto index = group.next_unfinished(0); index < early_branches;
       index = group.next_unfinished(index + 1)) {
    unfinished += is_waiting(run, group, index) ? 0 : 1;
  }
  return unfinished > 0 && failed + unfinished == early_branches;
}

}  // namespace

backlog::backlog(recorder& records, std::function<bool(task_key)> is_held)
    : recorder_{records}, is_held_{std::move(is_held)} {}

backlog::rank backlog::rank_of(const open_group& group) {
  return {-static_cast<std::int64_t>(group.header().depth()), group.header().id()};
}

void backlog::add_group(const open_group& group) {
  const pb::Group& header = group.header();
  cursors_.emplace(header.id(), cursor{&group, chunk_window{header.items()}});
  stocked_.insert(rank_of(group));
  if (group.startable() < header.width()) {
    unseeded_.emplace(header.id(), header);
  }
  for (auto pack = group.started().lower_bound(first_pack); pack != group.started().end(); ++pack) {
    put_back({header.id(), pack->first});
  }
}

void backlog::remove_group(const open_group& group) {
  stocked_.erase(rank_of(group));
  if (const auto removed = cursors_.extract(group.header().id())) {
    returned_ -= removed.mapped().returned.size();
  }
}

void backlog::restock(const open_group& group) {
  stocked_.insert(rank_of(group));
}

void backlog::put_back(task_key task) {
  if (const auto found = cursors_.find(task.group); found != cursors_.end()) {
    returned_ += found->second.returned.insert(task.index).second ? 1 : 0;
    stocked_.insert(rank_of(*found->second.group));
  }
}

void backlog::fetched(const std::string& hash, std::string_view bytes) {
  for (auto& [id, each] : cursors_) {
    each.items.fetched(hash, bytes);
  }
  for (auto& [id, seeds] : unseeded_) {
    seeds.fetched(hash, bytes);
  }
}

std::optional<backlog::entry> backlog::peek() {
  for (; !stocked_.empty(); stocked_.erase(stocked_.begin())) {
    cursor& source = cursors_.at(stocked_.begin()->second);
    if (const std::optional<std::uint64_t> index = next_in(source)) {
      const std::string* item =
          source.items.empty() || is_pack(*index) ? &no_item : source.items.at(*index, recorder_);
      return item != nullptr ? std::optional{entry{source.group, *index, item}} : std::nullopt;
    }
  }
  return std::nullopt;
}

void backlog::pop(const entry& task) {
  cursor& source = cursors_.at(task.key().group);
  returned_ -= source.returned.erase(task.index);
  source.next += source.next == task.index ? 1 : 0;
}

bool backlog::is_drained() {
  return !peek() && stocked_.empty() && std::ranges::all_of(unseeded_, [&](const auto& each) {
    return cursors_.at(each.first).group->started().size() >= most_started;
  });
}

bool backlog::is_ahead(task_key task) const {
  const cursor& source = cursors_.at(task.group);
  return task.index >= source.next || source.returned.contains(task.index);
}

void backlog::hold_back(bool is_held_back) {
  if (std::exchange(is_held_back_, is_held_back) && !is_held_back) {
    for (const auto& [id, each] : cursors_) {
      if (!each.group->header().in_branch()) {
        restock(*each.group);
      }
    }
  }
}

std::optional<std::uint64_t> backlog::next_in(cursor& source) {
  const open_group& group = *source.group;
  for (; !source.returned.empty(); source.returned.erase(source.returned.begin()), --returned_) {
    const std::uint64_t index = *source.returned.begin();
    if (group.is_unfinished(index) && can_start(group, index)) {
      return index;
    }
  }
  if (is_held_back_ && !group.header().in_branch()) {
    return std::nullopt;
  }
  for (;; ++source.next) {
    source.next = group.next_unfinished(source.next);
    if (source.next >= group.startable() ||
        (source.next >= early_branches && awaits_early_verdict(recorder_.state(), group))) {
      return std::nullopt;
    }
    if (can_start(group, source.next)) {
      return source.next;
    }
  }
}

bool backlog::can_start(const open_group& group, std::uint64_t index) const {
  return group.child_of(index) == 0 && !group.is_parked(index) && !is_held_({group.header().id(), index});
}

std::vector<std::uint64_t> backlog::apply_seeds() {
  std::vector<std::uint64_t> seeded;
  for (auto next = unseeded_.begin(); next != unseeded_.end();) {
    auto& [id, seeds] = *next;
    const open_group& group = *cursors_.at(id).group;
    const std::uint64_t width = group.header().width();
    pb::Seeded seeded_now;
    seeded_now.set_group(id);
    for (std::uint64_t index = group.startable(); index < width && group.started().size() < most_started;
         ++index) {
      std::optional<pb::Seed> seed = seeds.at(index, recorder_);
      if (!seed) {
        break;
      }
      *seeded_now.add_seeds() = *std::move(seed);
    }
    if (!seeded_now.seeds().empty()) {
      recorder_.record([&](pb::Record& out) { *out.mutable_seeded() = std::move(seeded_now); });
      stocked_.insert(rank_of(group));
      seeded.push_back(id);
    }
    next = group.startable() == width ? unseeded_.erase(next) : std::next(next);
  }
  return seeded;
}

}  // namespace mkfan::supervising
