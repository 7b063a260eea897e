#include "client/inspect/task_fields.hpp"

#include <fmt/chrono.h>

#include <array>

namespace mkfan {

value unless_empty(const std::string& text) {
  return text.empty() ? value{} : value{text};
}

std::string time_to_the_ms(std::int64_t unix_ms) {
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(static_cast<std::time_t>(unix_ms / 1000)),
                     unix_ms % 1000);
}

std::string_view kind_of_tasks(const pb::Group& group) {
  constexpr std::array<std::string_view, 4> names{"top", "call", "branch", "fold"};
  return group.kind() == pb::TRIAL ? "trial" : names.at(static_cast<std::size_t>(group.kind()));
}

std::string_view status_of_task(const pb::Outcome& ended) {
  constexpr std::array<std::string_view, 3> names{"ok", "failed", "suspended"};
  return names.at(static_cast<std::size_t>(ended.status()));
}

std::string_view status_of_call(const pb::Call& call) {
  constexpr std::array<std::string_view, 3> names{"ok", "refused", "failed"};
  return names.at(static_cast<std::size_t>(call.status()));
}

value_list attempts_of(const pb::Call& call) {
  value_list attempts;
  for (int i = 0; i < std::min(call.attempt_status_size(), call.attempt_ms_size()); ++i) {
    attempts.emplace_back(value_map{{"status", call.attempt_status(i)}, {"ms", call.attempt_ms(i)}});
  }
  return attempts;
}

value_map usage_document(token_usage usage) {
  value_map document{{"input_tokens", usage.input}, {"output_tokens", usage.output}};
  if (usage.cached > 0) {
    document.set("cached_input_tokens", usage.cached);
  }
  if (usage.cache_write > 0) {
    document.set("cache_write_tokens", usage.cache_write);
  }
  return document;
}

}  // namespace mkfan
