#pragma once

#include "runtime/value/format.hpp"

namespace mkfan {

/// Splits a list into consecutive groups that each fit in `limit` code points when formatted.
/// A group ends at the item with the lowest hash in its second half. The boundaries so follow the content,
/// and after a changed row they soon fall where they fell before, which keeps the other groups cached.
class group_cutter {
public:
  explicit group_cutter(std::size_t limit) : limit_{limit} {}

  /// `[from, to)` for each group. After `missing_chunk`, another call goes on where this one was.
  [[nodiscard]] value_list cut(const value& list, chunk_source& chunks);
  [[nodiscard]] std::size_t items_read() const { return start_ + pending_.size(); }
  [[nodiscard]] std::size_t limit() const { return limit_; }
  [[nodiscard]] bool met_long_item() const { return met_long_item_; }

private:
  struct measured {
    std::size_t length = 0;
    std::uint64_t hash = 0;
  };

  [[nodiscard]] std::size_t next_group_size() const;
  void close_group(std::size_t count);

  std::size_t limit_;
  std::size_t start_ = 0;  ///< The index of the first pending item.
  std::vector<measured> pending_;
  std::size_t pending_length_ = 0;
  bool met_long_item_ = false;
  value_list groups_;
};

/// The items of one such group, or that range of a text.
[[nodiscard]] value fold_slice(const value& list, const value& range, chunk_source& chunks);

}  // namespace mkfan
