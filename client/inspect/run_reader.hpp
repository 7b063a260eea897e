#pragma once

#include <deque>

#include "client/inspect/group_view.hpp"
#include "client/inspect/list_sample.hpp"
#include "client/inspect/parked_tasks.hpp"
#include "wire/journal/blob_reader.hpp"
#include "wire/journal/replay.hpp"

namespace mkfan {

/// All that the journal has on one task.
struct task_record {
  std::string name;  ///< As users spell it; empty for the top machine.
  std::uint64_t index = 0;
  value item;
  std::shared_ptr<const plan> shared;  ///< The plan that ran it, which for a kept row is an earlier one.
  pb::Started past;                    ///< Its history, whether or not it has finished.
  std::optional<pb::Row> row;          ///< Whole; nothing while it is unfinished.
};

/// Finds tasks in a stored run by the positions that its pages hold, with no scan. It only reads, so it
/// never slows the run. For one thread at a time; views that it gave out last until `refresh`.
class run_reader {
public:
  /// @pre The run exists.
  run_reader(port_set ports, stored_run run);

  [[nodiscard]] const std::string& id() const { return run_.id; }
  [[nodiscard]] const stored_run& run() const { return run_; }
  [[nodiscard]] const run_state& state() const { return run_.state; }
  [[nodiscard]] const pb::Head& head() const { return run_.state.head(); }
  [[nodiscard]] content_reader& content() { return *content_; }

  /// A hint of this run, in the words of the front end that opened the store.
  [[nodiscard]] std::string word(advice hint) const {
    hint.facts.emplace_back("run", run_.id);
    return ports_.word(hint);
  }

  /// Catches up with the journal, from a snapshot when that is shorter. False if the run has been removed.
  bool refresh();

  /// The top machine's group, whose only task has index 0.
  [[nodiscard]] group_view root();
  [[nodiscard]] task_record task(group_view& group, std::uint64_t index);
  /// The past of an unfinished task, if it has one, wherever that is kept.
  [[nodiscard]] std::optional<pb::Started> started(group_view& group, std::uint64_t index);
  /// The groups that a task has opened, in order. Only the last can be open.
  [[nodiscard]] std::vector<group_view> children(const task_record& parent);
  /// The group and the index of the task called `name`, such as `map/17/vote/2`.
  /// @throws input_error, saying what there is instead.
  [[nodiscard]] std::pair<group_view, std::uint64_t> locate(const std::string& name);
  /// The first fan-out that is inside no branch; with a `state`, the first of that state.
  [[nodiscard]] std::optional<group_view> top_fan_out(const std::string& state = {});

  /// Nothing if the run has all rows of its lists.
  [[nodiscard]] std::optional<list_sample> sample() const {
    return find_sample(*ports_.keys, head().manifest());
  }
  /// Where in its input each row of a sampled fan-out stood. Empty for any other.
  [[nodiscard]] std::vector<std::uint64_t> input_places(const pb::Group& fan_out) const {
    return sample().value_or(list_sample{}).places(fan_out, head().manifest());
  }

private:
  [[nodiscard]] const pb::Entry& entry(position at);
  [[nodiscard]] pb::History history_of(std::uint64_t group, const pb::Row& row);
  [[nodiscard]] pb::Payload plan_of(const pb::Group& group, const pb::Row* row);
  [[nodiscard]] std::optional<group_view> fan_out_below(group_view& single, const std::string& state);

  port_set ports_;
  stored_run run_;
  std::unique_ptr<blob_reader> content_;
  parked_tasks parked_;
  std::deque<std::pair<position, pb::Entry>> entries_;  ///< The latest few: neighbouring rows share them.
};

}  // namespace mkfan
