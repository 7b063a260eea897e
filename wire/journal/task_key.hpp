#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>

#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Names one execution of one task. A retry opens new groups, so its tasks have new keys.
struct task_key {
  std::uint64_t group = 0;
  std::uint64_t index = 0;

  auto operator<=>(const task_key&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

/// A group's packs have the indexes from this one on, which no row can have.
inline constexpr std::uint64_t first_pack = std::uint64_t{1} << 48U;

[[nodiscard]] constexpr bool is_pack(std::uint64_t index) {
  return index >= first_pack;
}

/// The key of any message that has a `group` and an `index`.
template <class Message>
[[nodiscard]] task_key key_of(const Message& message) {
  return {message.group(), message.index()};
}

template <class Message>
void set_key(Message& message, task_key key) {
  message.set_group(key.group);
  message.set_index(key.index);
}

/// The path of a task's group with its index, whatever the group's kind. A worker's log and a tool's
/// idempotency key have this form, which for a plain call is `review/0`.
[[nodiscard]] inline std::string indexed_name(const std::string& path, std::uint64_t index) {
  if (is_pack(index)) {
    return path + "/pack-" + std::to_string(index - first_pack);
  }
  return path.empty() ? "" : path + "/" + std::to_string(index);
}

/// What users call a task: `map/17`, `map/17/vote/2`, or a plain call's `review`. The top machine's is empty.
[[nodiscard]] inline std::string branch_name(const pb::Group& group, std::uint64_t index) {
  const bool is_single = group.kind() == pb::TOP || group.kind() == pb::CALL;
  return is_single ? group.path() : indexed_name(group.path(), index);
}

}  // namespace mkfan

template <>
struct std::hash<mkfan::task_key> {
  std::size_t operator()(const mkfan::task_key& key) const noexcept {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return key.group * golden_ratio + key.index;
  }
};
