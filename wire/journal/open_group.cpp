#include "wire/journal/open_group.hpp"

#include <algorithm>

#include "wire/codec/values.hpp"
#include "wire/journal/spares.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

void add_position(google::protobuf::RepeatedField<position>& positions, position at) {
  if (positions.empty() || *positions.rbegin() != at) {
    positions.Add(at);
  }
}

/// What the group's own header remembers of a row.
pb::Row summary_of(const pb::Row& row) {
  pb::Row summary;
  summary.set_index(row.index());
  pb::Outcome& outcome = *summary.mutable_outcome() = row.outcome();
  outcome.clear_result();
  outcome.clear_trace();
  outcome.clear_reasoning();
  return summary;
}

bool has_row(const pb::Shelf& shelf, std::uint64_t offset) {
  return offset / 8 < shelf.has_row().size() &&
         (static_cast<unsigned char>(shelf.has_row()[offset / 8]) & (1U << offset % 8)) != 0;
}

std::uint64_t count_rows(const pb::Shelf& shelf) {
  std::uint64_t count = 0;
  for (std::uint64_t offset = 0; offset < shelf_width; ++offset) {
    count += has_row(shelf, offset) ? 1 : 0;
  }
  return count;
}

}  // namespace

const pb::Page* find_page(const pb::Group& group, std::uint64_t index) {
  const auto page = std::partition_point(group.pages().begin(), group.pages().end(), [&](const auto& each) {
    return each.start() + each.count() <= index;
  });
  return page != group.pages().end() && page->start() <= index ? &*page : nullptr;
}

std::size_t weight_of(const pb::Row& row) {
  constexpr std::size_t overhead = 64;
  const pb::Outcome& outcome = row.outcome();
  return overhead + outcome.result().size() + outcome.trace().size() + outcome.reasoning().size() +
         outcome.error().size();
}

open_group::open_group(pb::Group opened) : header_{std::move(opened)} {
  if (header_.kind() == pb::FAN_OUT) {
    header_.mutable_tally()->set_branches(header_.width());
    header_.mutable_tally()->set_top_total(header_.in_branch() ? 0 : header_.width());
  }
}

open_group::open_group(pb::Snapshot::OpenGroup saved) : header_{std::move(*saved.mutable_group())} {
  for (const pb::Page& page : header_.pages()) {
    sealed_count_ += page.count();
  }
  for (pb::Row& row : *saved.mutable_finished()) {
    hold(std::move(row));
  }
  for (pb::Started& task : *saved.mutable_started()) {
    restore(std::move(task));
  }
  for (pb::Shelf& shelf : *saved.mutable_shelves()) {
    add_shelf(std::move(shelf));
  }
}

void open_group::save(pb::Snapshot::OpenGroup& out) const {
  *out.mutable_group() = header_;
  for (const auto& [index, row] : unsealed_) {
    *out.add_finished() = row;
  }
  for (const auto& [index, task] : started_) {
    *out.add_started() = task;
  }
  for (const auto& [start, shelf] : shelves_) {
    *out.add_shelves() = shelf;
  }
}

const pb::Shelf* open_group::find_shelf(std::uint64_t index) const {
  const auto found = shelves_.find(index - index % shelf_width);
  return found != shelves_.end() && has_row(found->second, index % shelf_width) ? &found->second : nullptr;
}

const pb::Started* open_group::find_started(std::uint64_t index) const {
  const auto found = started_.find(index);
  return found != started_.end() ? &found->second : nullptr;
}

std::uint64_t open_group::ordinal(std::uint64_t index) const {
  const pb::Started* task = find_started(index);
  return task != nullptr ? static_cast<std::uint64_t>(task->history().answers_size()) : 0;
}

std::uint64_t open_group::child_of(std::uint64_t index) const {
  const pb::Started* task = find_started(index);
  return task != nullptr ? task->child() : 0;
}

std::uint64_t open_group::next_unfinished(std::uint64_t index) const {
  for (;;) {
    const auto after = spans_.upper_bound(index);
    if (after != spans_.begin() && std::prev(after)->second.end > index) {
      index = std::prev(after)->second.end;
    } else if (const pb::Page* page = find_page(header_, index)) {
      index = page->start() + page->count();
    } else if (find_shelf(index) != nullptr) {
      ++index;
    } else {
      return index;
    }
  }
}

bool open_group::is_unfinished(std::uint64_t index) const {
  if (is_pack(index)) {
    return started_.contains(index);
  }
  return index < header_.width() && !unsealed_.contains(index) && !is_sealed(index) &&
         find_shelf(index) == nullptr;
}

bool open_group::is_sealed(std::uint64_t index) const {
  return find_page(header_, index) != nullptr;
}

std::uint64_t open_group::startable() const {
  return header_.seeds().empty() ? header_.width() : header_.seeded();
}

void open_group::advance(pb::Advanced step, position at) {
  if (!is_unfinished(step.index())) {
    throw malformed{"a record names a task that is finished"};
  }
  if (step.has_outcome() && is_pack(step.index())) {
    throw malformed{"a record gives a pack an outcome"};
  }
  if (step.has_outcome()) {
    finish(std::move(step), at);
    return;
  }
  pb::Started& task = start(step.index());
  take_spare(*task.mutable_spares(), step.answer().call().request());
  *task.mutable_history()->add_answers() = std::move(*step.mutable_answer());
  add_position(*task.mutable_positions(), at);
  task.clear_child();
  task.clear_intent();
  task.clear_goes_live();
  task.clear_failed_lines();
}

void open_group::finish(pb::Advanced step, position at) {
  pb::Row row;
  row.set_index(step.index());
  pb::Tally below;
  if (auto past = started_.extract(step.index())) {
    for (const pb::Answer& answer : past.mapped().history().answers()) {
      add_answer(below, answer);
    }
    row.mutable_positions()->Swap(past.mapped().mutable_positions());
  }
  add_answer(below, step.answer());
  const bool fails_trial =
      header_.kind() == pb::TRIAL && step.has_answer() && step.outcome().status() != pb::DONE;
  if (fails_trial) {
    step.mutable_outcome()->add_notes(
        header_.path() + " left a row to the state's own tier: " + cause_of(step.outcome().error()));
  }
  if (step.index() < early_branches && step.has_answer() &&
      (fails_trial || is_failure(header_, step.outcome()))) {
    header_.set_early_failures(header_.early_failures() + 1);
  }
  add_remarks(below, step.outcome());
  step.mutable_outcome()->clear_notes();
  if (below.ByteSizeLong() > 0) {
    *row.mutable_below() = std::move(below);
  }
  add_position(*row.mutable_positions(), at);
  row.set_allocated_outcome(step.release_outcome());
  count(row);
  hold(std::move(row));
}

void open_group::count(const pb::Row& row) {
  const pb::Outcome& outcome = row.outcome();
  const bool failed = outcome.status() != pb::DONE;
  pb::Tally& tally = *header_.mutable_tally();
  if (row.has_below()) {
    add_tally(tally, row.below());
  }
  if (is_failure(header_, outcome)) {
    add_failure(tally, outcome, branch_name(header_, row.index()));
  }
  if (header_.kind() == pb::FAN_OUT && !header_.in_branch()) {
    failed ? tally.set_top_failed(tally.top_failed() + 1) : tally.set_top_ok(tally.top_ok() + 1);
  }
  header_.set_input_tokens(header_.input_tokens() + outcome.input_tokens());
  header_.set_output_tokens(header_.output_tokens() + outcome.output_tokens());
  // The first by index, not by arrival, so that any order of completion gives the same result.
  if (failed && (!header_.has_first_failure() || row.index() < header_.first_failure().index())) {
    *header_.mutable_first_failure() = summary_of(row);
  }
  if (!outcome.truncated_by().empty() &&
      (!header_.has_first_truncated() || row.index() < header_.first_truncated().index())) {
    *header_.mutable_first_truncated() = summary_of(row);
  }
}

void open_group::hold(pb::Row row) {
  const std::uint64_t index = row.index();
  span joined{index + 1, weight_of(row)};
  unsealed_bytes_ += joined.bytes;
  unsealed_.emplace_hint(unsealed_.end(), index, std::move(row));
  if (const auto right = spans_.extract(index + 1)) {
    joined = {right.mapped().end, joined.bytes + right.mapped().bytes};
  }
  const auto after = spans_.upper_bound(index);
  if (after != spans_.begin() && std::prev(after)->second.end == index) {
    span& left = std::prev(after)->second;
    left = {joined.end, left.bytes + joined.bytes};
  } else {
    spans_.emplace_hint(after, index, joined);
  }
}

void open_group::seed(pb::Seed next, position at) {
  const std::uint64_t index = header_.seeded();
  header_.set_seeded(index + 1);
  if (next.has_kept()) {
    next.mutable_kept()->set_index(index);
    count(next.kept());
    hold(std::move(*next.mutable_kept()));
  } else if (next.has_redo()) {
    pb::Started& task = started_[index] = std::move(*next.mutable_redo());
    task.set_index(index);
    task.clear_positions();
    task.add_positions(at);
  }
}

void open_group::seal(pb::Page page) {
  const std::uint64_t end = page.start() + page.count();
  auto rest = spans_.extract(page.start());
  if (!rest || rest.mapped().end < end) {
    throw malformed{"a page holds rows that are not finished"};
  }
  for (auto row = unsealed_.find(page.start()); row != unsealed_.end() && row->first < end;) {
    rest.mapped().bytes -= weight_of(row->second);
    unsealed_bytes_ -= weight_of(row->second);
    row = unsealed_.erase(row);
  }
  if (rest.mapped().end > end) {
    rest.key() = end;
    spans_.insert(std::move(rest));
  }
  sealed_count_ += page.count();
  auto& pages = *header_.mutable_pages();
  *pages.Add() = std::move(page);
  for (int i = pages.size() - 1; i > 0 && pages[i - 1].start() > pages[i].start(); --i) {
    pages.SwapElements(i - 1, i);
  }
}

void open_group::wait_for(std::uint64_t index, std::uint64_t child) {
  pb::Started& task = start(index);
  task.set_child(child);
  task.clear_next();
  task.clear_holder();
}

void open_group::intend(std::uint64_t index, std::string tool) {
  start(index).set_intent(std::move(tool));
}

void open_group::forget_intents() {
  for (auto& [index, task] : started_) {
    task.clear_intent();
  }
}

void open_group::set_holder(const pb::Held& held) {
  if (!is_unfinished(held.index())) {
    throw malformed{"a record names a task that is finished"};
  }
  pb::Started& task = start(held.index());
  task.set_holder(held.holder());
  task.set_losses(held.losses());
}

void open_group::forget_losses() {
  for (auto& [index, task] : started_) {
    task.clear_losses();
  }
}

void open_group::park(std::uint64_t first, std::uint64_t count, bool asks) {
  (asks ? asking_ : parked_).insert(first, count);
  started_.erase(started_.lower_bound(first), started_.lower_bound(first + count));
}

void open_group::unpark(std::uint64_t first, std::uint64_t count) {
  (is_asking(first) ? asking_ : parked_).erase(first, count);
}

void open_group::shelve(pb::Shelved change) {
  const std::uint64_t start = change.shelf().start();
  if (shelves_.contains(start) == change.rows().empty()) {
    throw malformed{"a record fills a shelf that is full, or empties one that is not there"};
  }
  if (const auto emptied = shelves_.extract(start)) {
    shelved_count_ -= count_rows(emptied.mapped());
    for (pb::Row& row : *change.mutable_rows()) {
      hold(std::move(row));
    }
    return;
  }
  add_shelf(std::move(*change.mutable_shelf()));
  // A span can reach over the shelf's edges, so all that touch it are taken apart.
  std::vector<pb::Row> others;
  auto next = spans_.upper_bound(start);
  next = next != spans_.begin() && std::prev(next)->second.end > start ? std::prev(next) : next;
  for (; next != spans_.end() && next->first < start + shelf_width; next = spans_.erase(next)) {
    unsealed_bytes_ -= next->second.bytes;
    for (std::uint64_t index = next->first; index < next->second.end; ++index) {
      if (auto taken = unsealed_.extract(index); find_shelf(index) == nullptr) {
        others.push_back(std::move(taken.mapped()));
      }
    }
  }
  for (pb::Row& row : others) {
    hold(std::move(row));
  }
}

void open_group::add_shelf(pb::Shelf shelf) {
  const std::uint64_t start = shelf.start();
  shelved_count_ += count_rows(shelf);
  shelves_.emplace(start, std::move(shelf));
}

void open_group::restore(pb::Started past) {
  for (const std::uint64_t row : past.pack().rows()) {
    park(row, 1);
  }
  const std::uint64_t index = past.index();
  started_.insert_or_assign(index, std::move(past));
}

void open_group::repack(pb::Packed change) {
  if (const auto ended =
          change.has_ended() ? started_.extract(change.ended()) : decltype(started_)::node_type{}) {
    for (const std::uint64_t row : ended.mapped().pack().rows()) {
      unpark(row, 1);
    }
    add_unpacking(*header_.mutable_tally(), change);
  }
  for (pb::Pack& rows : *change.mutable_packs()) {
    pb::Started pack;
    pack.set_index(first_pack + header_.packs());
    *pack.mutable_pack() = std::move(rows);
    header_.set_packs(header_.packs() + 1);
    restore(std::move(pack));
  }
  for (pb::Started& row : *change.mutable_rows()) {
    restore(std::move(row));
  }
}

pb::Started& open_group::start(std::uint64_t index) {
  pb::Started& task = started_[index];
  task.set_index(index);
  return task;
}

}  // namespace mkfan
