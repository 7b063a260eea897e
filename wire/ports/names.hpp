#pragma once

#include <string>
#include <string_view>

namespace mkfan {

/// 1 to 64 of `A-Za-z0-9_-`: safe as a file name, and as one token of a NATS subject.
[[nodiscard]] bool is_valid_name(std::string_view name);
/// 1 to 128 of `A-Za-z0-9_.:+-`, but not `.` or `..`, which no URL can have as a part of its path.
[[nodiscard]] bool is_valid_run_id(std::string_view run);
/// How a run's id is spelled in a file name, a stream's name, a key or a subject: with `=` for each dot and
/// `@` for each colon. Throws `store_error` for an id that is not valid.
[[nodiscard]] std::string run_token(std::string_view run);
[[nodiscard]] std::string run_of_token(std::string_view token);
/// Valid names and run tokens, joined by dots.
[[nodiscard]] bool is_valid_key(std::string_view key);

/// Throw `store_error` for what is not valid, so that no name reaches outside its store.
void require_name(std::string_view name);
void require_key(std::string_view key);

}  // namespace mkfan
