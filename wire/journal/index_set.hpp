#pragma once

#include <cstdint>
#include <map>

namespace mkfan {

/// A set that takes memory for each run of consecutive numbers, and not for each number.
class index_set {
public:
  [[nodiscard]] bool contains(std::uint64_t index) const;
  /// Both take `count` numbers from `first` on, whichever of them are in the set.
  void insert(std::uint64_t first, std::uint64_t count = 1);
  void erase(std::uint64_t first, std::uint64_t count = 1);

  /// By its first number, where each run ends.
  [[nodiscard]] const std::map<std::uint64_t, std::uint64_t>& runs() const { return runs_; }

private:
  std::map<std::uint64_t, std::uint64_t> runs_;
};

}  // namespace mkfan
