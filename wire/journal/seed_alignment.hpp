#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Which seed each task of a group gets. A row that a retry recovers can enter a filtered or grouped list and
/// move the items after it, so a seed follows its item. The other seeds go to the other items, in order.
/// Only places where the two lists differ take memory.
class seed_alignment {
public:
  /// The encoded item at an index, or null if it is not at hand yet.
  using item_reader = std::function<const std::string*(std::uint64_t)>;

  explicit seed_alignment(const pb::Group& group);

  /// Reads on in the group's `seed_items` and `items`. False means to call again when more is at hand.
  [[nodiscard]] bool compare(const item_reader& before, const item_reader& now);
  /// Where the task's seed is, if it has one. @pre `compare` has returned true.
  [[nodiscard]] std::optional<std::uint64_t> seed_of(std::uint64_t index) const;

private:
  struct place {
    std::uint64_t item = 0;  ///< Its checksum. A collision costs a call, since a spare names its request.
    std::uint64_t index = 0;
  };
  struct source {
    std::uint64_t index = 0;
    std::optional<std::uint64_t> seed;
  };

  void match();

  std::uint64_t width_before_ = 0;
  std::uint64_t width_now_ = 0;
  std::uint64_t compared_ = 0;
  std::deque<place> left_;
  std::deque<place> arrived_;
  std::deque<source> sources_;  ///< By index, of the items that arrived.
};

}  // namespace mkfan
