#pragma once

#include <functional>
#include <set>

#include "client/inspect/run_reader.hpp"
#include "client/tables/row_writer.hpp"

namespace mkfan {

/// Reads the questions of a run out of its lots, in flat memory. It lasts until the reader is refreshed.
class asking_tasks {
public:
  explicit asking_tasks(run_reader& reader) : reader_{reader} {}

  [[nodiscard]] std::uint64_t count() const;
  /// Shows `most` of them after the first `skipped`, in the order of the input.
  void visit(const row_visitor& show, std::uint64_t skipped = 0, std::uint64_t most = UINT64_MAX);
  /// The task of that name, if it asks.
  [[nodiscard]] std::optional<task_key> find(const std::string& branch);
  /// Shows each lot that asks and has one of the tasks.
  void for_lots_with(const std::set<task_key>& tasks,
                     const std::function<void(const pb::Lot&, pb::LotContent)>& see);
  /// Its item is that of the nearest fan-out over a list.
  [[nodiscard]] output_row row_of(const pb::ParkedTask& task);

private:
  void walk(const open_group& group, const std::function<void(task_key)>& see) const;
  void show_rows(const std::vector<task_key>& tasks, const row_visitor& show);
  [[nodiscard]] value item_of(task_key task);

  run_reader& reader_;
  std::map<std::string, const open_group*, std::less<>> by_path_;  ///< Filled at the first `find`.
  std::map<std::uint64_t, group_view> lists_;                      ///< The latest few.
};

/// `{run, waiting, questions: [{branch, item, output, question, question_id}]}`. `waiting` counts them all,
/// and `questions` has those after the first `skipped`: `most` of them, or fewer if they are long.
[[nodiscard]] value_map questions_document(run_reader& reader, std::uint64_t skipped, std::uint64_t most);

}  // namespace mkfan
