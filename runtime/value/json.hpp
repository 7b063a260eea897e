#pragma once

#include <tl/expected.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/value/attachments.hpp"
#include "runtime/value/list.hpp"

/// JSON as Python reads and spells it, because the language puts that spelling into prompts. Only a prompt
/// keeps Python's `NaN` and `Infinity`: no other reader of JSON takes them.
namespace mkfan {

struct json_error {
  std::size_t offset = 0;  ///< In bytes.
  std::string message;
};

/// Reads one document. Refuses invalid UTF-8, and nesting past `limits::nesting_depth`.
/// Stored runs are replayed through it, so its verdicts and messages never change.
[[nodiscard]] tl::expected<value, json_error> parse_json(std::string_view text);
/// The same for data from other programs: NaN and the infinities become null, and the escape of a lone
/// surrogate becomes U+FFFD.
[[nodiscard]] tl::expected<value, json_error> parse_input_json(std::string_view text);
/// `json` with the escape of each lone surrogate as `\ufffd`, and raw control characters in strings escaped.
[[nodiscard]] std::string repair_json_strings(std::string_view json);

/// On one line: `{"a": 1, "b": [1.0, true, null]}`, with non-ASCII text unescaped. NaN and the infinities are
/// null, as is an unreadable file, and a picture is its name.
[[nodiscard]] std::string to_json(const value& content, chunk_source& chunks = no_chunks());
/// The same text, unless it is longer than `most_bytes`. Reads no more chunks than it takes to tell.
[[nodiscard]] std::optional<std::string> to_json_within(const value& content, chunk_source& chunks,
                                                        std::size_t most_bytes);
/// The same text in pieces, for values too large to hold. A non-zero `indent` puts each item on a line.
void stream_json(const value& content, chunk_source& chunks, std::size_t indent,
                 const std::function<void(std::string_view)>& write);

/// For prompts: the first and the last `count` code points of Python's JSON, `NaN` and `Infinity` included.
/// Reads no more chunks than those need.
[[nodiscard]] std::string json_head(const value& content, chunk_source& chunks, std::size_t count,
                                    attachments* attached = nullptr);
[[nodiscard]] std::string json_tail(const value& content, chunk_source& chunks, std::size_t count);

/// Appends `text` as a JSON string, with its quotes.
void append_json_string(std::string& out, std::string_view text);
/// Python's `repr`: `1e-07`, `1e+16`, `100000.0`, `inf`.
[[nodiscard]] std::string float_repr(double number);

}  // namespace mkfan
