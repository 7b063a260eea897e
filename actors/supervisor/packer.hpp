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

  [[nodiscard]] std::uint64_t block_size() const;
  [[nodiscard]] bool is_complete(task_key block) const;
  /// Takes a block's worth from the front.
  void pack_from(std::uint64_t group, rows& waiting);
  void record(pb::Packed change);

  recorder& recorder_;
  dispatcher& tasks_;
  std::map<task_key, rows> blocks_;          ///< By their first index.
  std::map<std::uint64_t, rows> leftovers_;  ///< By group.
};

}  // namespace mkfan::supervising
