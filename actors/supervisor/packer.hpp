#pragma once

#include <map>

#include "actors/supervisor/dispatcher.hpp"

namespace mkfan::supervising {

/// Makes packs of the rows that ask for one. With packs of N, the rows from kN to just below (k + 1)N are a
/// block, and share a pack: so that follows from the index, not from timing. Where some of a block need no
/// call, as after cache hits, the rest join those of other such blocks.
class packer {
public:
  packer(recorder& records, dispatcher& tasks) : recorder_{records}, tasks_{tasks} {}

  /// @pre The row has been withdrawn.
  void gather(task_key row, std::string item);
  /// Packs each block that no further row can join, or with `all`, every block.
  void flush(bool all);
  /// @pre The pack has been withdrawn.
  void unpack(task_key pack, pb::Unpacking result);

private:
  using rows = std::map<std::uint64_t, std::string>;  ///< Their items, by index.
  /// Of one group, the rows of blocks that are not full.
  struct leftovers {
    rows waiting;
    std::uint64_t awaited = 0;  ///< No row below this one will join them.
  };

  [[nodiscard]] std::uint64_t block_size() const;
  /// Whether the row will ask for a pack, unless it needs no call.
  [[nodiscard]] bool may_come(const open_group& group, std::uint64_t index) const;
  [[nodiscard]] bool is_complete(task_key block) const;
  /// Whether a further row may join them.
  [[nodiscard]] bool expects_more(std::uint64_t group, leftovers& left) const;
  /// Takes a block's worth from the front.
  void pack_from(std::uint64_t group, rows& waiting);
  void record(pb::Packed change);

  recorder& recorder_;
  dispatcher& tasks_;
  std::map<task_key, rows> blocks_;               ///< By their first index.
  std::map<std::uint64_t, leftovers> leftovers_;  ///< By group.
};

}  // namespace mkfan::supervising
