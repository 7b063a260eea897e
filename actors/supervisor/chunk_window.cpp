#include "actors/supervisor/chunk_window.hpp"

#include <algorithm>

namespace mkfan::supervising {
namespace {

constexpr std::size_t chunks_held = 4;

}  // namespace

chunk_window::chunk_window(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks)
    : chunks_{chunks.begin(), chunks.end()} {
  for (const pb::Chunk& each : chunks_) {
    ends_.push_back((ends_.empty() ? 0 : ends_.back()) + each.count());
  }
}

const std::string* chunk_window::at(std::uint64_t index, recorder& records) {
  const auto number =
      static_cast<std::size_t>(std::upper_bound(ends_.begin(), ends_.end(), index) - ends_.begin());
  if (number == chunks_.size()) {
    throw malformed{"a group is wider than its list"};
  }
  if (number + 1 < chunks_.size()) {
    static_cast<void>(load(number + 1, records));
  }
  const pb::Items* items = load(number, records);
  const std::uint64_t start = ends_[number] - chunks_[number].count();
  return items != nullptr ? &items->items(static_cast<int>(index - start)) : nullptr;
}

void chunk_window::fetched(const std::string& hash, std::string_view bytes) {
  for (auto number = asked_.begin(); number != asked_.end();) {
    if (chunks_[*number].items().hash() == hash) {
      keep(*number, bytes);
      number = asked_.erase(number);
    } else {
      ++number;
    }
  }
}

const pb::Items* chunk_window::load(std::size_t number, recorder& records) {
  for (const auto& [held_number, items] : held_) {
    if (held_number == number) {
      return &items;
    }
  }
  const pb::Payload& payload = chunks_[number].items();
  if (payload.hash().empty()) {
    keep(number, payload.content());
    return &held_.back().second;
  }
  if (asked_.insert(number).second) {
    records.then(fetch{payload.hash()});
  }
  return nullptr;
}

void chunk_window::keep(std::size_t number, std::string_view bytes) {
  auto items = parse<pb::Items>(bytes);
  if (static_cast<std::uint64_t>(items.items_size()) != chunks_[number].count()) {
    throw malformed{"a chunk does not have the items that it counts"};
  }
  if (held_.size() == chunks_held) {
    held_.pop_front();
  }
  held_.emplace_back(number, std::move(items));
}

}  // namespace mkfan::supervising
