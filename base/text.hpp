#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Text is UTF-8 throughout. Lengths that the language defines are in code points, as Python counts.
namespace mkfan {

/// The offset of the first byte that is not part of valid UTF-8, if there is one.
[[nodiscard]] std::optional<std::size_t> find_invalid_utf8(std::string_view bytes);
/// `bytes` with U+FFFD in place of whatever is not valid UTF-8.
[[nodiscard]] std::string to_valid_utf8(std::string_view bytes);

[[nodiscard]] std::size_t count_code_points(std::string_view text);
[[nodiscard]] std::string_view first_code_points(std::string_view text, std::size_t count);
[[nodiscard]] std::string_view last_code_points(std::string_view text, std::size_t count);

/// Without the Unicode white space at either end, as Python's `str.strip`.
[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string_view trim_start(std::string_view text);
/// The bytes taken by the leading letters, digits and underscores of any script: Python's `\w*`.
[[nodiscard]] std::size_t word_length(std::string_view text);
[[nodiscard]] std::string ascii_lower(std::string_view text);
/// The pieces between separators, empty ones too.
[[nodiscard]] std::vector<std::string> split(std::string_view text, char separator);

/// The candidate that `typed` is most likely a misspelling of, if any is close.
[[nodiscard]] std::optional<std::string> nearest_name(std::string_view typed,
                                                      const std::vector<std::string>& candidates);

}  // namespace mkfan
