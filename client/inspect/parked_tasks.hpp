#pragma once

#include <deque>
#include <optional>
#include <unordered_map>

#include "wire/codec/content.hpp"
#include "wire/journal/run_state.hpp"

namespace mkfan {

/// Reads the pasts of parked tasks. It keeps the latest few lots, so reading in index order loads each once.
class parked_tasks {
public:
  /// A row whose pack has its reply has its share as a spare. @pre The task is parked.
  [[nodiscard]] pb::Started past_of(task_key task, const run_state& run, content_reader& content);
  /// Call when the run has changed.
  void clear() { read_.clear(); }

private:
  using pasts = std::unordered_map<task_key, pb::Started>;

  std::deque<pasts> read_;
};

}  // namespace mkfan
