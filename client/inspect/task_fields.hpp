#pragma once

#include "runtime/interpreter/calls.hpp"
#include "wire/proto/journal.pb.h"

/// The journal's fields as both a branch's document and the events spell them.
namespace mkfan {

/// Null for empty text.
[[nodiscard]] value unless_empty(const std::string& text);
/// `2026-01-31T12:00:00.250Z`
[[nodiscard]] std::string time_to_the_ms(std::int64_t unix_ms);

/// "top", "call", "branch" or "fold".
[[nodiscard]] std::string_view kind_of_tasks(const pb::Group& group);
/// "ok", "failed" or "suspended".
[[nodiscard]] std::string_view status_of_task(const pb::Outcome& ended);
/// "ok", "refused" or "failed".
[[nodiscard]] std::string_view status_of_call(const pb::Call& call);
/// `{status, ms}` for each.
[[nodiscard]] value_list attempts_of(const pb::Call& call);

template <class Message>
[[nodiscard]] token_usage tokens_of(const Message& message) {
  if constexpr (requires { message.cached_tokens(); }) {
    return {message.input_tokens(), message.output_tokens(), message.cached_tokens(),
            message.cache_write_tokens()};
  } else {
    return {message.input_tokens(), message.output_tokens()};
  }
}

/// `{input_tokens, output_tokens}`, and where the input has any, `cached_input_tokens` and
/// `cache_write_tokens`.
[[nodiscard]] value_map usage_document(token_usage usage);

}  // namespace mkfan
