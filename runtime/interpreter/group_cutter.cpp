#include "runtime/interpreter/group_cutter.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

/// The code points that line `number` adds to a formatted list besides its item.
std::size_t line_overhead(std::size_t number) {
  return fmt::formatted_size("{}", number) + (number == 1 ? 2 : 3);
}

}  // namespace

value_list group_cutter::cut(const value& list, chunk_source& chunks) {
  list_reader items{list, chunks};
  while (items_read() < items.size()) {
    const formatted item = format_value(items.at(items_read()), chunks, limit_);
    pending_.push_back({count_code_points(item.text), checksum(item.text)});
    met_long_item_ = met_long_item_ || pending_.back().length + line_overhead(1) > limit_;
    pending_length_ += pending_.back().length + line_overhead(pending_.size());
    while (pending_length_ > limit_) {
      close_group(next_group_size());
    }
  }
  if (!pending_.empty()) {
    close_group(pending_.size());
  }
  return groups_;
}

std::size_t group_cutter::next_group_size() const {
  std::size_t fitting = 1;  // An item that is too long by itself is a group all the same.
  std::size_t best = 0;
  std::size_t length = 0;
  for (std::size_t count = 1; count <= pending_.size(); ++count) {
    length += pending_[count - 1].length + line_overhead(count);
    if (length > limit_) {
      break;
    }
    fitting = count;
    const bool may_end = count >= 2 && length >= limit_ / 2;
    if (may_end && (best == 0 || pending_[count - 1].hash <= pending_[best - 1].hash)) {
      best = count;
    }
  }
  return best != 0 ? best : fitting;
}

void group_cutter::close_group(std::size_t count) {
  groups_.emplace_back(value_list{start_, start_ + count});
  start_ += count;
  pending_.erase(pending_.begin(), pending_.begin() + static_cast<std::ptrdiff_t>(count));
  pending_length_ = 0;
  for (std::size_t i = 0; i < pending_.size(); ++i) {
    pending_length_ += pending_[i].length + line_overhead(i + 1);
  }
}

value fold_slice(const value& list, const value& range, chunk_source& chunks) {
  const auto from = static_cast<std::size_t>(range.items().at(0).integer_or(0));
  const auto to = static_cast<std::size_t>(range.items().at(1).integer_or(0));
  if (const std::string* text = list.if_string()) {
    return text->substr(from, to - from);
  }
  list_reader items{list, chunks};
  value_list slice;
  for (std::size_t index = from; index < to; ++index) {
    slice.push_back(items.at(index));
  }
  return slice;
}

}  // namespace mkfan
