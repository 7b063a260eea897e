#include "client/inspect/parked_tasks.hpp"

#include <algorithm>

#include "wire/journal/stored_pack.hpp"

namespace mkfan {
namespace {

constexpr std::size_t lots_kept = 4;

void add_pasts(std::unordered_map<task_key, pb::Started>& found, const pb::Group& group,
               const pb::Started& past, content_reader& content) {
  if (!past.has_pack()) {
    found.emplace(task_key{group.id(), past.index()}, past);
    return;
  }
  pb::Unpacking ended;
  if (!past.spares().empty() || !past.history().answers().empty()) {
    stored_pack replayed{content.load_plan(group.plan()), past.pack(), past.history()};
    for (const pb::Call& reply : past.spares()) {
      replayed.give(reply);
    }
    if (auto next = replayed.advance(content); std::holds_alternative<pb::Unpacking>(next)) {
      ended = std::get<pb::Unpacking>(std::move(next));
    }
  }
  for (const std::uint64_t row : past.pack().rows()) {
    pb::Started& own = found[{group.id(), row}];
    own.set_index(row);
    if (ended.shares().contains(row)) {
      *own.add_spares() = ended.shares().at(row);
    }
  }
}

}  // namespace

pb::Started parked_tasks::past_of(task_key task, const run_state& run, content_reader& content) {
  for (const pasts& each : read_) {
    if (const auto found = each.find(task); found != each.end()) {
      return found->second;
    }
  }
  if (read_.size() == lots_kept) {
    read_.pop_back();
  }
  pasts& found = read_.emplace_front();
  const auto& lots = run.batching().lots();
  if (const auto lot = std::ranges::find_if(lots, [&](const auto& each) { return holds(each.second, task); });
      lot != lots.end()) {
    const auto parked = parse<pb::LotContent>(*content.share_bytes(lot->second.hash()));
    for (const pb::ParkedTask& each : parked.tasks()) {
      add_pasts(found, run.find(each.group())->header(), each.past(), content);
    }
  } else {
    const open_group& group = *run.find(task.group);
    for (auto pack = group.started().lower_bound(first_pack); pack != group.started().end(); ++pack) {
      add_pasts(found, group.header(), pack->second, content);
    }
  }
  return found[task];
}

}  // namespace mkfan
