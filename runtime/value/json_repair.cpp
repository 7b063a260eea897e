#include <fmt/format.h>

#include <charconv>

#include "runtime/value/json_builder.hpp"

namespace mkfan {
namespace {

constexpr std::size_t escape_bytes = 6;  // \uXXXX

/// Whether `text` starts with the escape of one of the 1,024 surrogates from `first`.
bool starts_with_surrogate(std::string_view text, unsigned first) {
  unsigned unit = 0;
  if (text.size() >= escape_bytes && text.starts_with("\\u")) {
    std::from_chars(text.data() + 2, text.data() + escape_bytes, unit, 16);
  }
  return unit >= first && unit < first + 0x400;
}

}  // namespace

std::size_t replace_lone_surrogates(std::string& json, bool more_follows) {
  for (std::size_t at = json.find('\\'); at != std::string::npos; at = json.find('\\', at)) {
    const std::string_view rest = std::string_view{json}.substr(at);
    if (more_follows && rest.size() < 2 * escape_bytes) {
      return at;
    }
    const bool high = starts_with_surrogate(rest, 0xD800);
    const bool pair = high && starts_with_surrogate(rest.substr(escape_bytes), 0xDC00);
    if (!pair && (high || starts_with_surrogate(rest, 0xDC00))) {
      json.replace(at, escape_bytes, "\\ufffd");
    }
    at += pair ? 2 * escape_bytes : 2;
  }
  return json.size();
}

std::string repair_json_strings(std::string_view json) {
  std::string out;
  bool in_string = false;
  bool escaped = false;
  for (const char c : json) {
    const auto byte = static_cast<unsigned char>(c);
    if (in_string && !escaped && byte < ' ') {
      out += fmt::format("\\u{:04x}", byte);
    } else {
      out += c;
    }
    in_string = in_string != (c == '"' && !escaped);
    escaped = c == '\\' && !escaped;
  }
  replace_lone_surrogates(out, false);
  return out;
}

}  // namespace mkfan
