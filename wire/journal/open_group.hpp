#pragma once

#include <map>

#include "wire/journal/index_set.hpp"
#include "wire/journal/task_key.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// When this many branches at the start of a fan-out all fail, the machine is at fault and not the rows.
inline constexpr std::uint64_t early_branches = 100;

/// How many consecutive tasks share a shelf.
inline constexpr std::uint64_t shelf_width = 1024;

/// A group that has unfinished tasks. It takes memory only for the tasks that have a past, and for the
/// finished ones that no page or shelf holds.
class open_group {
public:
  /// Consecutive rows that are finished and not sealed.
  struct span {
    std::uint64_t end = 0;
    std::size_t bytes = 0;
  };

  explicit open_group(pb::Group opened);
  explicit open_group(pb::Snapshot::OpenGroup saved);
  void save(pb::Snapshot::OpenGroup& out) const;

  [[nodiscard]] const pb::Group& header() const { return header_; }
  [[nodiscard]] const std::map<std::uint64_t, pb::Started>& started() const { return started_; }
  [[nodiscard]] const std::map<std::uint64_t, pb::Row>& unsealed() const { return unsealed_; }
  /// By the index of their first row.
  [[nodiscard]] const std::map<std::uint64_t, span>& spans() const { return spans_; }
  [[nodiscard]] std::size_t unsealed_bytes() const { return unsealed_bytes_; }

  /// Null for a task with no past.
  [[nodiscard]] const pb::Started* find_started(std::uint64_t index) const;
  /// How many answers the task has.
  [[nodiscard]] std::uint64_t ordinal(std::uint64_t index) const;
  /// The open group that the task waits for, or 0.
  [[nodiscard]] std::uint64_t child_of(std::uint64_t index) const;
  /// The first index from `index` on whose task is not finished; the width if there is none.
  [[nodiscard]] std::uint64_t next_unfinished(std::uint64_t index) const;
  [[nodiscard]] bool is_unfinished(std::uint64_t index) const;
  /// Whether the task is in a lot, or the row in a pack. Its past is then not here.
  [[nodiscard]] bool is_parked(std::uint64_t index) const {
    return parked_.contains(index) || is_asking(index);
  }
  /// Whether it is parked until a person answers.
  [[nodiscard]] bool is_asking(std::uint64_t index) const { return asking_.contains(index); }
  [[nodiscard]] const index_set& asking() const { return asking_; }
  /// By their start.
  [[nodiscard]] const std::map<std::uint64_t, pb::Shelf>& shelves() const { return shelves_; }
  /// The shelf that holds the row, if one does.
  [[nodiscard]] const pb::Shelf* find_shelf(std::uint64_t index) const;
  [[nodiscard]] bool is_sealed(std::uint64_t index) const;
  [[nodiscard]] bool is_complete() const { return sealed_count_ == header_.width(); }
  [[nodiscard]] std::uint64_t finished_count() const {
    return sealed_count_ + shelved_count_ + unsealed_.size();
  }
  /// Tasks from this index on wait for their seeds.
  [[nodiscard]] std::uint64_t startable() const;

  void advance(pb::Advanced step, position at);
  void seed(pb::Seed next, position at);
  void seal(pb::Page page);
  void wait_for(std::uint64_t index, std::uint64_t child);
  void intend(std::uint64_t index, std::string tool);
  void forget_intents();
  void set_holder(const pb::Held& held);
  void forget_losses();
  void park(std::uint64_t first, std::uint64_t count, bool asks = false);
  void unpark(std::uint64_t first, std::uint64_t count);
  void shelve(pb::Shelved change);
  /// Gives a task its past back.
  void restore(pb::Started past);
  void repack(pb::Packed change);

private:
  pb::Started& start(std::uint64_t index);
  void finish(pb::Advanced step, position at);
  void count(const pb::Row& row);
  void hold(pb::Row row);
  void add_shelf(pb::Shelf shelf);

  pb::Group header_;
  std::map<std::uint64_t, pb::Started> started_;
  index_set parked_;
  index_set asking_;
  std::map<std::uint64_t, pb::Shelf> shelves_;
  std::uint64_t shelved_count_ = 0;
  std::map<std::uint64_t, pb::Row> unsealed_;
  std::map<std::uint64_t, span> spans_;
  std::size_t unsealed_bytes_ = 0;
  std::uint64_t sealed_count_ = 0;
};

/// The page of `group` that holds the row, if one does.
[[nodiscard]] const pb::Page* find_page(const pb::Group& group, std::uint64_t index);
/// Roughly what a row takes, in memory or in a page.
[[nodiscard]] std::size_t weight_of(const pb::Row& row);

}  // namespace mkfan
