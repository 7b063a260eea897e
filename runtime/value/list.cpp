#include "runtime/value/list.hpp"

#include <algorithm>

#include "base/assert.hpp"
#include "runtime/value/format.hpp"

namespace mkfan {

chunked_list::chunked_list(std::vector<chunk> chunks, list_role role)
    : chunks_{std::move(chunks)}, starts_{0}, role_{role} {
  for (const chunk& each : chunks_) {
    starts_.push_back(starts_.back() + each.count);
  }
}

void chunked_list::push_back(chunk last) {
  starts_.push_back(size() + last.count);
  chunks_.push_back(std::move(last));
}

std::size_t chunked_list::chunk_of(std::size_t index) const {
  MKFAN_ASSERT(index < size());
  return static_cast<std::size_t>(std::upper_bound(starts_.begin(), starts_.end(), index) - starts_.begin()) -
         1;
}

chunk_source& no_chunks() {
  struct empty_source final : chunk_source {
    value load(const std::string& hash) override { throw missing_chunk{hash}; }
  };
  static empty_source source;
  return source;
}

std::size_t list_size(const value& list) {
  return list.if_chunked() != nullptr ? list.if_chunked()->size() : list.items().size();
}

bool is_results(const value& content) {
  return content.if_chunked() != nullptr && content.if_chunked()->role() == list_role::results;
}

value results_of(std::vector<chunk> chunks) {
  return chunked_list{std::move(chunks), list_role::results};
}

value as_results(const value& content) {
  return content.is_list() ? results_of(chunks_of(content)) : content;
}

std::vector<chunk> chunks_of(const value& list) {
  if (const chunked_list* chunked = list.if_chunked()) {
    return chunked->chunks();
  }
  return {chunk{.count = list.items().size(), .resident = list}};
}

value list_reader::at(std::size_t index) {
  const chunked_list* list = list_.if_chunked();
  if (list == nullptr) {
    return list_.items().at(index);
  }
  if (index < held_start_ || index - held_start_ >= held_.items().size()) {
    const std::size_t number = list->chunk_of(index);
    const chunk& wanted = list->chunks()[number];
    held_ = wanted.hash.empty() ? wanted.resident_items() : chunks_.load(wanted.hash);
    held_start_ = list->start_of(number);
  }
  const value& item = held_.items().at(index - held_start_);
  if (list->role() == list_role::branch_texts && item.if_string() == nullptr) {
    return format_value(item, chunks_).text;
  }
  return item;
}

value materialize(const value& content, chunk_source& chunks) {
  if (content.is_list()) {
    list_reader list{content, chunks};
    value_list items;
    items.reserve(list.size());
    for (std::size_t index = 0; index < list.size(); ++index) {
      items.push_back(materialize(list.at(index), chunks));
    }
    return items;
  }
  if (const value_map* map = content.if_map()) {
    value_map entries;
    for (const auto& [key, item] : *map) {
      entries.set(key, materialize(item, chunks));
    }
    return entries;
  }
  return content;
}

}  // namespace mkfan
