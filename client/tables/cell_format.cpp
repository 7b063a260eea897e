#include "client/tables/cell_format.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "base/number_text.hpp"
#include "base/text.hpp"
#include "client/tables/table_origin.hpp"

namespace mkfan {
namespace {

using namespace std::chrono;
using kind = cell_format::kind;

/// Day 0 for every date from March 1900 on. Spreadsheets count a 29 February before that, as day 60.
constexpr sys_days epoch_1900 = 1899y / December / 30;
constexpr sys_days epoch_1904 = 1904y / January / 1;
constexpr double first_regular_day = 61;
constexpr double days_up_to_year_10000 = 2'958'466;
constexpr std::int64_t day_seconds = 86'400;

/// The format for positive numbers, without its colours and locale. Its literal text stays only if asked for.
std::string first_section(std::string_view code, bool with_literals) {
  std::string section;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[') {
      const std::size_t end = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
      const std::string_view inside = code.substr(at + 1, end - at - 1);
      const bool is_elapsed = code[at] == '[' && inside.find_first_not_of("hHmMsS") == std::string_view::npos;
      section += is_elapsed ? "[h]" : code[at] == '"' && with_literals ? inside : "";
      at = end;
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      section += code[at] == '\\' && with_literals ? code.substr(at + 1, 1) : "";
      ++at;
    } else {
      section += code[at];
    }
  }
  return section;
}

value rounded(double number) {
  constexpr double largest_whole = 1e15;
  const double shown = parse_number(fmt::format("{:.15g}", number), -HUGE_VAL, HUGE_VAL).value_or(number);
  const bool is_whole = std::trunc(shown) == shown && std::abs(shown) < largest_whole;
  return is_whole ? value{static_cast<std::int64_t>(shown)} : value{shown};
}

std::string clock_text(std::int64_t seconds) {
  return fmt::format("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
}

shown_cell show_moment(double number, kind shows, bool counts_from_1904) {
  const std::int64_t seconds = std::llround(number * day_seconds);
  if (shows == kind::duration) {
    return {clock_text(seconds)};
  }
  if (seconds < day_seconds && !(counts_from_1904 && shows == kind::date)) {
    return {clock_text(seconds), time_type};
  }
  const sys_days epoch =
      counts_from_1904 ? epoch_1904 : epoch_1900 + days{number < first_regular_day - 1 ? 1 : 0};
  const year_month_day date = epoch + days{seconds / day_seconds};
  const std::string text =
      fmt::format("{:04}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
  return seconds % day_seconds == 0
             ? shown_cell{text, date_type}
             : shown_cell{text + "T" + clock_text(seconds % day_seconds), timestamp_type};
}

std::string padded(std::int64_t number, std::string pattern) {
  for (auto mark = pattern.rbegin(); mark != pattern.rend(); ++mark) {
    if (*mark == '0') {
      *mark = static_cast<char>('0' + number % 10);
      number /= 10;
    }
  }
  return number == 0 ? pattern : pattern.insert(pattern.find_first_of("0123456789"), std::to_string(number));
}

std::optional<double> days_in_clock(const std::string& text) {
  unsigned hour = 0;
  unsigned minute = 0;
  double second = 0;
  int used = 0;
  const bool is_whole = std::sscanf(text.c_str(), "%2u:%2u:%lf%n", &hour, &minute, &second, &used) == 3 &&
                        static_cast<std::size_t>(used) == text.size() && std::isfinite(second);
  return is_whole ? std::optional{(hour * 3600 + minute * 60 + second) / day_seconds} : std::nullopt;
}

std::optional<double> days_in_date(const std::string& text) {
  constexpr std::size_t date_size = 10;
  int y = 0;
  unsigned m = 0;
  unsigned d = 0;
  if (text.size() < date_size || std::sscanf(text.c_str(), "%4d-%2u-%2u", &y, &m, &d) != 3) {
    return std::nullopt;
  }
  const year_month_day date{year{y}, month{m}, day{d}};
  const auto whole = static_cast<double>((sys_days{date} - epoch_1900).count());
  const std::optional<double> part = text.size() == date_size ? 0 : days_in_clock(text.substr(date_size + 1));
  return date.ok() && whole >= first_regular_day && part ? std::optional{whole + *part} : std::nullopt;
}

}  // namespace

cell_format parse_cell_format(std::string_view code) {
  const std::string marks = ascii_lower(first_section(code, false));
  const auto has = [&](const char* any) { return marks.find_first_of(any) != std::string::npos; };
  if (has("[")) {
    return {kind::duration};
  }
  if (has("yd") || has("hs") || has("m")) {
    return {has("yd") || !has("hs") ? kind::date : kind::time};
  }
  if (has("%")) {
    return {kind::percent};
  }
  const std::string pattern = first_section(code, true);
  const bool pads =
      std::ranges::count(pattern, '0') > 1 && pattern.find_first_not_of("0-/() ") == std::string::npos;
  return pads ? cell_format{kind::padded, pattern} : cell_format{};
}

cell_format builtin_cell_format(int id) {
  const auto within = [id](int low, int high) { return id >= low && id <= high; };
  if (within(18, 21) || within(32, 35) || id == 45 || id == 47) {
    return {kind::time};
  }
  if (within(14, 22) || within(27, 36) || within(50, 58)) {
    return {kind::date};
  }
  return {within(9, 10) ? kind::percent : id == 46 ? kind::duration : kind::number};
}

shown_cell show_number(double number, const cell_format& format, bool counts_from_1904) {
  const value plain = rounded(number);
  switch (format.shows) {
    case kind::percent:
      return {fmt::format("{:.15g}%", number * 100), percent_type};
    case kind::padded:
      return {plain.integer_or(-1) >= 0 ? value{padded(plain.integer_or(0), format.pattern)} : plain};
    case kind::number:
      return {plain};
    default:
      return number >= 0 && number < days_up_to_year_10000
                 ? show_moment(number, format.shows, counts_from_1904)
                 : shown_cell{plain};
  }
}

std::optional<double> number_behind(std::string_view text, std::string_view type) {
  if (type == percent_type && text.ends_with('%')) {
    const auto percent = parse_number(text.substr(0, text.size() - 1), -HUGE_VAL, HUGE_VAL);
    return percent ? std::optional{*percent / 100} : std::nullopt;
  }
  if (type == time_type) {
    return days_in_clock(std::string{text});
  }
  return type == date_type || type == timestamp_type ? days_in_date(std::string{text}) : std::nullopt;
}

std::string escape_cell(std::string_view text) {
  std::string escaped;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const bool looks_escaped = rest.starts_with("_x") && rest.size() > 6 && rest[6] == '_';
    const bool looks_like_xml = at == 0 && rest.starts_with("<r>") && rest.ends_with("</r>");
    const bool is_no_xml = rest.starts_with("\uFFFE") || rest.starts_with("\uFFFF");
    if (is_no_xml) {
      escaped += rest.starts_with("\uFFFE") ? "_xFFFE_" : "_xFFFF_";
      at += 2;
    } else if (text[at] == '\0' || looks_escaped || looks_like_xml) {
      escaped += fmt::format("_x{:04X}_", int{text[at]});
    } else {
      escaped += text[at];
    }
  }
  return escaped;
}

std::string unescape_cell(std::string_view text) {
  constexpr std::size_t escape_size = 7;
  std::string plain;
  for (std::size_t at = 0;
       (at = text.find("_x")) != std::string_view::npos && at + escape_size <= text.size();) {
    const char* digits = text.data() + at + 2;
    std::uint16_t code = 0;
    const bool is_escape = std::from_chars(digits, digits + 4, code, 16).ptr == digits + 4 &&
                           digits[4] == '_' && utf8proc_codepoint_valid(code);
    plain += text.substr(0, is_escape ? at : at + 1);
    if (std::array<utf8proc_uint8_t, 4> bytes{}; is_escape) {
      plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(code, bytes.data()));
    }
    text.remove_prefix(at + (is_escape ? escape_size : 1));
  }
  return plain.append(text);
}

}  // namespace mkfan
