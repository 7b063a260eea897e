#include "runtime/yaml/scalar.hpp"

#include <regex.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>

#include "base/assert.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

/// Changing the base takes quadratic time, so a longer run of digits stays text.
constexpr std::size_t longest_number = 500;

class pattern {
public:
  explicit pattern(const char* expression) {
    const int failure = regcomp(&compiled_, expression, REG_EXTENDED | REG_NOSUB);
    MKFAN_ASSERT(failure == 0);
  }
  pattern(const pattern&) = delete;
  pattern& operator=(const pattern&) = delete;
  ~pattern() { regfree(&compiled_); }

  /// `regexec` would see only what comes before a NUL.
  [[nodiscard]] bool matches(const std::string& text) const {
    return text.find('\0') == std::string::npos && regexec(&compiled_, text.c_str(), 0, nullptr, 0) == 0;
  }

private:
  regex_t compiled_{};
};

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

/// `decimal = decimal * base + digit`, for a number of any length.
void push_digit(std::string& decimal, int base, int digit) {
  int carry = digit;
  for (auto place = decimal.rbegin(); place != decimal.rend(); ++place) {
    carry += (*place - '0') * base;
    *place = static_cast<char>('0' + carry % 10);
    carry /= 10;
  }
  if (carry != 0) {
    decimal.insert(0, std::to_string(carry));
  }
}

std::string to_decimal(const std::string& digits) {
  const std::vector<std::string> parts = split(digits, ':');
  if (!digits.starts_with('0')) {
    std::string decimal = parts.front();
    std::for_each(parts.begin() + 1, parts.end(),
                  [&](const std::string& part) { push_digit(decimal, 60, std::stoi(part)); });
    return decimal;
  }
  const int base = digits.starts_with("0x") ? 16 : digits.starts_with("0b") ? 2 : 8;
  std::string decimal = "0";
  for (const char digit : digits.substr(base == 8 ? 0 : 2)) {
    push_digit(decimal, base, std::stoi(std::string{digit}, nullptr, base));
  }
  return decimal;
}

value read_integer(const std::string& digits, bool negative) {
  const std::string decimal = (negative ? "-" : "") + to_decimal(digits);
  std::int64_t number = 0;
  if (std::from_chars(decimal.data(), decimal.data() + decimal.size(), number).ec == std::errc{}) {
    return number;
  }
  return big_integer{decimal};
}

double read_float(const std::string& digits) {
  double number = 0;
  for (const std::string& part : split(digits, ':')) {
    number = number * 60 + std::strtod(part.c_str(), nullptr);
  }
  return number;
}

value type_number(const std::string& text) {
  static const pattern integer{"^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*(:[0-5]?[0-9])*)$"};
  static const pattern real{
      "^(([-+]?[0-9][0-9_]*\\.[0-9_]*|\\.[0-9][0-9_]*)([eE][-+][0-9]+)?"
      "|[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+\\.[0-9_]*)$"};
  const bool negative = text.starts_with('-');
  std::string digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  if (is_one_of(digits, {".inf", ".Inf", ".INF"})) {
    return (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
  }
  if (is_one_of(text, {".nan", ".NaN", ".NAN"})) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  std::erase(digits, '_');
  if (integer.matches(text)) {
    return read_integer(digits, negative);
  }
  return real.matches(text) ? value{(negative ? -1 : 1) * read_float(digits)} : value{text};
}

}  // namespace

value type_plain_scalar(const std::string& text) {
  if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) {
    return {};
  }
  if (is_one_of(text, {"yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON"})) {
    return true;
  }
  if (is_one_of(text, {"no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF"})) {
    return false;
  }
  const bool may_be_number = text.find_first_of("+-.0123456789") == 0 && text.size() <= longest_number;
  return may_be_number ? type_number(text) : value{text};
}

std::optional<value> type_tagged_scalar(const std::string& text, std::string_view tag) {
  constexpr std::string_view standard = "tag:yaml.org,2002:";
  const std::string_view type = tag.starts_with(standard) ? tag.substr(standard.size()) : "";
  if (type == "str" || type == "timestamp") {
    return text;
  }
  const value typed = type_plain_scalar(text);
  if (type == "float" && typed.if_integer() != nullptr) {
    return typed.number_or(0);
  }
  const bool fits = (type == "null" && typed.is_null()) || (type == "bool" && typed.if_bool() != nullptr) ||
                    (type == "int" && (typed.if_integer() != nullptr || typed.if_big_integer() != nullptr)) ||
                    (type == "float" && typed.if_float() != nullptr);
  return fits ? std::optional{typed} : std::nullopt;
}

}  // namespace mkfan
