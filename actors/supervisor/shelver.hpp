#pragma once

#include <optional>
#include <set>

#include "actors/supervisor/recorder.hpp"

namespace mkfan::supervising {

/// Rows that finish between waiting ones fill no page. This moves them out of memory to shelves, and brings a
/// shelf back, one at a time, when more of its stretch has finished.
class shelver {
public:
  explicit shelver(recorder& records) : recorder_{records} {}

  /// Returns the group that has got rows back, if one has.
  [[nodiscard]] const open_group* work();
  void fetched(const std::string& hash, std::string_view bytes);
  [[nodiscard]] bool is_fetching() const { return wanted_.has_value(); }

private:
  struct wanted_shelf {
    task_key start;
    std::string hash;
    std::optional<pb::Items> rows;
  };

  void tidy(const open_group& group);
  void fill(const open_group& group, std::uint64_t start);
  void ask_back(const open_group& group, const pb::Shelf& shelf);
  [[nodiscard]] const open_group* take_back();

  recorder& recorder_;
  std::set<std::uint64_t> wide_groups_;  ///< In a narrow one, shelves would save little.
  std::uint64_t last_seen_ = 0;
  std::optional<wanted_shelf> wanted_;
};

}  // namespace mkfan::supervising
