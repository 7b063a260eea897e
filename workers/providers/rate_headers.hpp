#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "runtime/interpreter/calls.hpp"
#include "workers/http/message.hpp"

/// What a reply says of when to call again. Whatever cannot be read counts as not said.
namespace mkfan {

using wall_time = std::chrono::system_clock::time_point;

inline constexpr const char* http_date = "%a, %d %b %Y %H:%M:%S GMT";
inline constexpr const char* rfc_3339 = "%Y-%m-%dT%H:%M:%S";

/// A time in UTC, written in `strptime`'s `format`.
[[nodiscard]] std::optional<wall_time> parse_utc(std::string_view text, const char* format);

/// `6m0s`, `250ms`, `1.5s` or bare seconds. A wait is never negative, nor longer than a day.
[[nodiscard]] std::optional<std::chrono::milliseconds> parse_wait(std::string_view text);

[[nodiscard]] std::optional<std::chrono::milliseconds> read_retry_after(const http_reply& reply,
                                                                        wall_time now);

/// `unit` is "requests" or "tokens". Reads OpenAI's headers and Anthropic's.
[[nodiscard]] std::optional<rate_window> read_rate_window(const http_reply& reply, std::string_view unit,
                                                          wall_time now);

}  // namespace mkfan
