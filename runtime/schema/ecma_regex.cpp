#include "runtime/schema/ecma_regex.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <cctype>
#include <charconv>
#include <optional>

#include "runtime/schema/unicode_category.hpp"

namespace mkfan::schema {
namespace {

constexpr std::string_view spaces =
    R"(\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff})";
constexpr std::string_view non_spaces =
    R"(\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e})"
    R"(\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff})";
constexpr std::string_view decimal_digits = "0123456789";

struct malformed {
  std::string reason;
};

std::string literal(std::uint32_t code_point) {
  return fmt::format("\\x{{{:x}}}", code_point);
}

class regex_translator {
public:
  explicit regex_translator(std::string_view ecma) : rest_{ecma} {}

  pcre_source whole() {
    leading_flags();
    while (!rest_.empty()) {
      if (!structure() && !assertion() && !back_reference()) {
        repeat(one_character());
      }
    }
    if (open_groups_ != 0) {
      throw malformed{"a ( is never closed"};
    }
    return made_;
  }

private:
  void leading_flags() {
    const std::size_t end = rest_.find_first_not_of("ims", 2);
    if (rest_.starts_with("(?") && end != std::string_view::npos && end > 2 && rest_[end] == ')') {
      made_.text = advance(end + 1);
      dot_takes_all_ = made_.text.find('s') != std::string::npos;
    }
  }

  /// Groups, alternatives and repetition, which both syntaxes write alike.
  bool structure() {
    if (copy("(")) {
      open_group();
    } else if (copy(")")) {
      if (--open_groups_ < 0) {
        throw malformed{"a ) closes nothing"};
      }
    } else if (const std::size_t length = counts_length()) {
      made_.text += advance(length);
    } else {
      return copy("|") || copy("*") || copy("+") || copy("?");
    }
    return true;
  }

  void open_group() {
    ++open_groups_;
    if (copy("?=") || copy("?!") || copy("?<=") || copy("?<!")) {
      made_.is_regular = false;
    } else if (copy("?<") || copy("?P<")) {
      made_.text += through('>');
    } else if (!copy("?:") && !copy("?i:")) {
      expect(!rest_.starts_with('?') && !rest_.starts_with('*'));
    }
  }

  bool assertion() {
    if (take("\\Z")) {
      made_.text += "\\z";
      return true;
    }
    return copy("^") || copy("$") || copy("\\b") || copy("\\B") || copy("\\A") || copy("\\z");
  }

  bool back_reference() {
    if (copy("\\k<")) {
      made_.text += through('>');
    } else if (rest_.size() > 1 && rest_[0] == '\\' && rest_[1] >= '1' && rest_[1] <= '9') {
      made_.text += fmt::format("\\g{{{}}}", advance(rest_.find_first_not_of(decimal_digits, 1)).substr(1));
    } else {
      return false;
    }
    made_.is_regular = false;
    return true;
  }

  /// `x+` becomes `xx*`. Otherwise PCRE2's automaton keeps a state for each count, and is not linear.
  void repeat(const std::string& atom) {
    made_.text += atom;
    if (take("+")) {
      made_.text += atom + "*";
    } else if (const std::size_t length = counts_length(); rest_.substr(0, length).ends_with(",}")) {
      made_.text += fmt::format("{}}}{}*", advance(length).substr(0, length - 2), atom);
    }
  }

  /// The length of the `{2}`, `{2,}` or `{2,5}` that comes next, or 0.
  [[nodiscard]] std::size_t counts_length() const {
    if (!rest_.starts_with('{')) {
      return 0;
    }
    expect(!rest_.starts_with("{,"));  // A count to Python, but plain text to ECMA-262.
    std::size_t end = rest_.find_first_not_of(decimal_digits, 1);
    if (end < rest_.size() && rest_[end] == ',') {
      end = rest_.find_first_not_of(decimal_digits, end + 1);
    }
    return end > 1 && end < rest_.size() && rest_[end] == '}' ? end + 1 : 0;
  }

  std::string one_character() {
    if (take(".")) {
      return dot_takes_all_ ? "." : R"([^\n\r\x{2028}\x{2029}])";
    }
    if (take("[")) {
      return character_class();
    }
    const std::optional<std::string> members = class_escape();
    return members ? "[" + *members + "]" : literal(character());
  }

  std::string character_class() {
    const bool negated = take("^");
    std::string members;
    while (!take("]")) {
      if (const std::optional<std::string> several = class_escape()) {
        members += *several;
        continue;
      }
      const std::uint32_t low = character();
      if (rest_.starts_with("-]") || !take("-")) {
        members += literal(low);
      } else if (const std::optional<std::string> after_hyphen = class_escape()) {
        members += literal(low) + literal('-') + *after_hyphen;
      } else if (const std::uint32_t high = character(); low <= high) {
        members += literal(low) + "-" + literal(high);
      }
    }
    if (members.empty()) {
      return negated ? R"([\d\D])" : R"([^\d\D])";
    }
    return (negated ? "[^" : "[") + members + "]";
  }

  /// What an escape such as `\d` stands for inside a class.
  std::optional<std::string> class_escape() {
    if (rest_.size() < 2 || rest_[0] != '\\') {
      return std::nullopt;
    }
    const char letter = rest_[1];
    if (letter == 's' || letter == 'S') {
      advance(2);
      return std::string{letter == 's' ? spaces : non_spaces};
    }
    if (letter == 'p' || letter == 'P') {
      advance(2);
      return fmt::format("\\{}{{{}}}", letter, property_name());
    }
    const bool is_ascii_class = std::string_view{"dDwW"}.find(letter) != std::string_view::npos;
    return is_ascii_class ? std::optional{std::string{advance(2)}} : std::nullopt;
  }

  std::string_view property_name() {
    expect(take("{"));
    static_cast<void>(take("General_Category=") || take("gc="));
    std::string_view name = through('}');
    name.remove_suffix(1);
    for (const auto& [long_name, short_name] : unicode_categories) {
      if (name == long_name) {
        return short_name;
      }
    }
    return name;
  }

  std::uint32_t character() {
    const bool escaped = take("\\");
    utf8proc_int32_t found = 0;
    const auto length =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(rest_.data()), std::ssize(rest_), &found);
    expect(length > 0);
    const char first = advance(length).front();
    return escaped && std::isalnum(static_cast<unsigned char>(first)) != 0 ? escape(first) : found;
  }

  std::uint32_t escape(char letter) {
    if (const std::size_t at = std::string_view{"btnvfr"}.find(letter); at != std::string_view::npos) {
      return '\b' + at;
    }
    if (letter == 'x') {
      return hexadecimal(2);
    }
    if (letter == 'u') {
      return unicode_escape();
    }
    const unsigned char next = rest_.empty() ? 0 : rest_.front();
    if (letter == 'c' && std::isalpha(next) != 0) {
      return static_cast<unsigned char>(advance(1).front()) % 32;
    }
    if (letter != '0' || std::isdigit(next) != 0) {
      throw malformed{fmt::format("\\{} has no meaning there", letter)};
    }
    return 0;
  }

  std::uint32_t unicode_escape() {
    if (take("{")) {
      const std::uint32_t code_point = hexadecimal(rest_.find('}'));
      advance(1);
      return code_point;
    }
    const std::uint32_t unit = hexadecimal(4);
    if (unit < 0xD800 || unit > 0xDBFF || !take("\\u")) {
      return unit;
    }
    const std::uint32_t low = hexadecimal(4);
    expect(low >= 0xDC00 && low <= 0xDFFF);
    return 0x10000 + ((unit - 0xD800) << 10U) + (low - 0xDC00);
  }

  std::uint32_t hexadecimal(std::size_t length) {
    expect(length <= rest_.size());
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + length, number, 16);
    expect(error == std::errc{} && end == rest_.data() + length);
    advance(length);
    return number;
  }

  std::string_view through(char last) {
    expect(rest_.find(last) != std::string_view::npos);
    return advance(rest_.find(last) + 1);
  }

  std::string_view advance(std::size_t length) {
    const std::string_view passed = rest_.substr(0, length);
    rest_.remove_prefix(passed.size());
    return passed;
  }

  bool take(std::string_view token) { return rest_.starts_with(token) && !advance(token.size()).empty(); }

  bool copy(std::string_view token) {
    const bool found = take(token);
    made_.text += found ? token : "";
    return found;
  }

  void expect(bool holds) const {
    if (!holds) {
      throw malformed{rest_.empty() ? "it ends too soon"
                                    : fmt::format("it is not understood from '{:.40}' on", rest_)};
    }
  }

  std::string_view rest_;
  pcre_source made_;
  int open_groups_ = 0;
  bool dot_takes_all_ = false;
};

}  // namespace

tl::expected<pcre_source, std::string> translate_regex(std::string_view ecma) {
  try {
    return regex_translator{ecma}.whole();
  } catch (const malformed& refusal) {
    return tl::unexpected{refusal.reason};
  }
}

}  // namespace mkfan::schema
