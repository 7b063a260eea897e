#include "runtime/value/label.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// A column of whole numbers comes from pandas as `1.0` once it has a blank cell.
std::string_view without_zero_fraction(std::string_view text) {
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  const std::size_t point = text.find_first_not_of("0123456789", start);
  const bool is_whole = point > start && point < text.size() - 1 && text[point] == '.' &&
                        text.find_first_not_of('0', point + 1) == std::string_view::npos;
  return is_whole ? text.substr(0, point) : text;
}

value with_plain_labels(const value& content) {
  if (const value_list* items = content.if_list()) {
    value_list plain;
    std::ranges::transform(*items, std::back_inserter(plain), with_plain_labels);
    return plain;
  }
  if (const value_map* entries = content.if_map()) {
    std::vector<std::string> keys = entries->keys();
    std::ranges::sort(keys);
    value_map plain;
    for (const std::string& key : keys) {
      plain.set(key, with_plain_labels(content[key]));
    }
    return plain;
  }
  return case_folded(without_zero_fraction(label_text(content)));
}

}  // namespace

std::string case_folded(std::string_view text) {
  // A search folds every cell of a million rows, and most are ASCII.
  if (std::ranges::all_of(text, [](unsigned char each) { return each < 0x80; })) {
    return ascii_lower(text);
  }
  utf8proc_uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner{folded, std::free};
  return size < 0 ? std::string{text}
                  : std::string{reinterpret_cast<const char*>(folded), static_cast<std::size_t>(size)};
}

const value* find_field(const value& content, std::string_view name) {
  if (const value* whole = content.entries().find(name)) {
    return whole;
  }
  const std::size_t dot = name.find('.');
  return dot == std::string_view::npos ? nullptr
                                       : find_field(content[name.substr(0, dot)], name.substr(dot + 1));
}

std::string label_text(const value& content) {
  if (const std::string* text = content.if_string()) {
    return std::string{trim(*text)};
  }
  return content.is_null() ? "" : to_json(content);
}

std::string label_identity(const value& content) {
  return label_text(with_plain_labels(content));
}

}  // namespace mkfan
