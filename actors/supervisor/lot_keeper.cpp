#include "actors/supervisor/lot_keeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "actors/supervisor/assignment.hpp"
#include "base/human.hpp"
#include "runtime/schedule/batch_queue.hpp"

namespace mkfan::supervising {
namespace {

constexpr std::size_t most_lot_bytes = 1U << 20;

}  // namespace

void lot_keeper::gather(task_key task, pb::Parking parking) {
  gathering& open = parking.has_question()
                        ? questions_
                        : gathering_[{parking.target().provider(), parking.target().model()}];
  open.target = parking.target();
  pb::ParkedTask& parked = *open.content.add_tasks();
  parked.set_group(task.group);
  if (const pb::Started* past = recorder_.state().find(task.group)->find_started(task.index)) {
    *parked.mutable_past() = *past;
  }
  parked.mutable_past()->set_index(task.index);
  parked.set_item(std::move(*parking.mutable_item()));
  parked.mutable_asked()->Swap(parking.mutable_asked());
  parked.mutable_quote()->Swap(parking.mutable_quote());
  parked.set_allocated_question(parking.release_question());
  tasks_.set_aside(task);
  open.bytes += parked.ByteSizeLong();
  if (open.bytes >= most_lot_bytes || static_cast<std::size_t>(open.content.tasks_size()) == chunk_items) {
    park(open);
  }
}

void lot_keeper::flush() {
  for (auto& [target, open] : gathering_) {
    if (!open.content.tasks().empty()) {
      park(open);
    }
  }
}

void lot_keeper::flush_questions() {
  if (!questions_.content.tasks().empty()) {
    park(questions_);
  }
}

void lot_keeper::park(gathering& full) {
  for (const pb::ParkedTask& task : full.content.tasks()) {
    tasks_.on_parked(key_of(task));
  }
  pb::Lot lot = store(std::exchange(full.content, {}), state().last_lot() + 1, full.target);
  full.bytes = 0;
  recorder_.record([&](pb::Record& out) { *out.mutable_parked()->add_lots() = std::move(lot); });
}

pb::Lot lot_keeper::store(pb::LotContent content, std::uint64_t id, const pb::BatchTarget& target) {
  std::set<std::uint64_t> groups;
  for (const pb::ParkedTask& task : content.tasks()) {
    if (groups.insert(task.group()).second) {
      *content.add_plans() = plan_of(recorder_.state().find(task.group())->header());
    }
  }
  pb::Lot lot = make_lot(content, recorder_.blobs());
  lot.set_id(id);
  *lot.mutable_target() = target;
  return lot;
}

const pb::LotContent* lot_keeper::content_of(const pb::Lot& lot) {
  if (wanted_ != lot.hash()) {
    wanted_ = lot.hash();
    content_.reset();
    recorder_.then(fetch{wanted_});
  }
  return content_ ? &*content_ : nullptr;
}

void lot_keeper::fetched(const std::string& hash, std::string_view bytes) {
  if (hash == wanted_) {
    content_ = parse<pb::LotContent>(bytes);
  }
}

bool lot_keeper::wake_next(bool all) {
  const auto next = std::ranges::find_if(state().lots(), [&](const auto& each) {
    return each.second.batch() == 0 && !each.second.asks() && (all || each.second.is_ready());
  });
  if (next == state().lots().end()) {
    return false;
  }
  if (tasks_.has_room_to_wake() && content_of(next->second) != nullptr) {
    pb::Woken woken;
    woken.set_lot(next->first);
    for (pb::ParkedTask& task : *content_->mutable_tasks()) {
      tasks_.put_back(key_of(task));
      if (!is_blank(task.past())) {
        pb::ParkedTask& back = *woken.add_tasks();
        back.set_group(task.group());
        back.mutable_past()->Swap(task.mutable_past());
      }
    }
    const auto has_given_up = [](const pb::ParkedTask& task) {
      return task.past().failed_lines() >= most_failed_lines;
    };
    if (const auto count = std::count_if(woken.tasks().begin(), woken.tasks().end(), has_given_up);
        count > 0) {
      recorder_.then(
          notice{fmt::format("{} batches had no answer for {}, which will go live at the full price",
                             most_failed_lines, counted(static_cast<std::uint64_t>(count), "call")),
                 true});
    }
    wanted_.clear();
    content_.reset();
    recorder_.record([&](pb::Record& out) { *out.mutable_woken() = std::move(woken); });
  }
  return true;
}

const pb::Lot& lot_keeper::split(const pb::Lot& lot, int count, bool goes_live) {
  pb::LotContent head;
  pb::LotContent rest;
  for (const pb::ParkedTask& task : content_.value().tasks()) {
    *(head.tasks_size() < count ? head : rest).add_tasks() = task;
  }
  for (pb::ParkedTask& task : *head.mutable_tasks()) {
    task.mutable_past()->set_goes_live(goes_live);
  }
  const std::uint64_t id = state().last_lot() + 1;
  pb::Parked change;
  change.add_replaced(lot.id());
  (*change.add_lots() = store(std::move(head), id, lot.target())).set_is_ready(goes_live);
  if (!rest.tasks().empty()) {
    *change.add_lots() = store(std::move(rest), lot.id(), lot.target());  // It keeps its turn.
  }
  recorder_.record([&](pb::Record& out) { *out.mutable_parked() = std::move(change); });
  return state().lots().at(id);
}

}  // namespace mkfan::supervising
