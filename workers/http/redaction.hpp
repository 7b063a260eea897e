#pragma once

#include <string>
#include <string_view>

namespace mkfan {

/// Replaces each `key` in a text that came from a server. A key of under 12 bytes is a placeholder
/// such as "ollama" or "test", and stays: it is no secret, and may be a word of a good answer.
void scrub_key(std::string& text, std::string_view key);

/// Replaces `secret` in the cause of a failure, where even a short one goes: a garbled error costs little.
void scrub_cause(std::string& text, std::string_view secret);

/// What a server or a program said, as the cause of a failure: one short line of valid UTF-8, without `key`.
[[nodiscard]] std::string one_line_cause(std::string_view said, std::string_view key = {});

}  // namespace mkfan
