#include "base/text.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <numeric>

#include "base/byte_search.hpp"

namespace mkfan {
namespace {

struct code_point {
  utf8proc_int32_t number = -1;  ///< Negative for a byte that starts no valid sequence.
  std::size_t bytes = 1;
};

code_point decode_first(std::string_view text) {
  if (static_cast<unsigned char>(text.front()) < 0x80) {
    return {text.front(), 1};
  }
  utf8proc_int32_t number = -1;
  const auto bytes = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                      static_cast<utf8proc_ssize_t>(text.size()), &number);
  return bytes > 0 ? code_point{number, static_cast<std::size_t>(bytes)} : code_point{};
}

bool starts_code_point(char byte) {
  return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U;
}

bool is_space(utf8proc_int32_t c) {
  if (c < 0x80) {
    return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20);
  }
  const auto category = utf8proc_category(c);
  return c == 0x85 || (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

bool is_word(utf8proc_int32_t c) {
  const auto category = utf8proc_category(c);
  return c == '_' || (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO) ||
         (category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO);
}

template <class Predicate>
std::size_t leading_bytes(std::string_view text, Predicate holds) {
  std::size_t offset = 0;
  while (offset < text.size()) {
    const code_point next = decode_first(text.substr(offset));
    if (!holds(next.number)) {
      break;
    }
    offset += next.bytes;
  }
  return offset;
}

/// Edits between two names, where swapping two neighbours is one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> before(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(before, previous);
    std::swap(previous, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::size_t> find_invalid_utf8(std::string_view bytes) {
  const std::size_t ascii = find_rare_byte(bytes, [](unsigned char byte) { return byte >= 0x80; });
  const std::size_t valid =
      ascii + leading_bytes(bytes.substr(ascii), [](utf8proc_int32_t c) { return c >= 0; });
  return valid < bytes.size() ? std::optional{valid} : std::nullopt;
}

std::string to_valid_utf8(std::string_view bytes) {
  std::string text;
  while (const auto bad = find_invalid_utf8(bytes)) {
    text.append(bytes.substr(0, *bad)).append("\uFFFD");
    bytes.remove_prefix(*bad + 1);
  }
  return text.append(bytes);
}

std::size_t count_code_points(std::string_view text) {
  return static_cast<std::size_t>(std::count_if(text.begin(), text.end(), starts_code_point));
}

std::string_view first_code_points(std::string_view text, std::size_t count) {
  if (text.size() <= count) {
    return text;
  }
  for (std::size_t end = 0; end < text.size(); ++end) {
    if (starts_code_point(text[end]) && count-- == 0) {
      return text.substr(0, end);
    }
  }
  return text;
}

std::string_view last_code_points(std::string_view text, std::size_t count) {
  std::size_t start = text.size();
  while (start > 0 && count > 0) {
    count -= starts_code_point(text[--start]) ? 1 : 0;
  }
  return text.substr(start);
}

std::string_view trim_start(std::string_view text) {
  return text.substr(leading_bytes(text, is_space));
}

std::string_view trim(std::string_view text) {
  text = trim_start(text);
  while (!text.empty()) {
    const std::string_view last = last_code_points(text, 1);
    if (!is_space(decode_first(last).number)) {
      break;
    }
    text.remove_suffix(last.size());
  }
  return text;
}

std::size_t word_length(std::string_view text) {
  return leading_bytes(text, [](utf8proc_int32_t c) { return c >= 0 && is_word(c); });
}

std::string ascii_lower(std::string_view text) {
  std::string lower{text};
  for (char& c : lower) {
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (auto end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  pieces.emplace_back(text);
  return pieces;
}

std::optional<std::string> nearest_name(std::string_view typed, const std::vector<std::string>& candidates) {
  constexpr std::size_t compared_bytes = 128;  // Keeps the quadratic comparison small.
  const std::string wanted = ascii_lower(typed.substr(0, compared_bytes));
  std::optional<std::string> nearest;
  std::size_t best = wanted.size() / 3 + 2;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(wanted, ascii_lower(candidate.substr(0, compared_bytes)));
    if (distance < best) {
      best = distance;
      nearest = candidate;
    }
  }
  return nearest;
}

}  // namespace mkfan
