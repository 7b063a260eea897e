#pragma once

#include "actors/supervisor/chunk_window.hpp"
#include "wire/journal/seed_alignment.hpp"

namespace mkfan::supervising {

/// Reads the seeds that a retry has stored for a group, by the index of the task that gets each.
class seed_window {
public:
  explicit seed_window(const pb::Group& group);

  /// Nothing while a chunk is being fetched.
  [[nodiscard]] std::optional<pb::Seed> at(std::uint64_t index, recorder& records);
  void fetched(const std::string& hash, std::string_view bytes);

private:
  chunk_window seeds_;
  chunk_window items_before_;
  chunk_window items_now_;
  seed_alignment alignment_;
};

}  // namespace mkfan::supervising
