#include "base/number_text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <optional>
#include <utility>

namespace mkfan {
namespace {

template <class Number>
std::optional<Number> parse_whole(std::string_view text) {
  Number number{};
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  return error == std::errc{} && stop == end ? std::optional{number} : std::nullopt;
}

tl::unexpected<std::string> wanted(std::string_view kind, double least, double most) {
  return tl::unexpected{std::isinf(most) ? fmt::format("{} from {} up", kind, least)
                                         : fmt::format("{} from {} to {}", kind, least, most)};
}

}  // namespace

tl::expected<double, std::string> parse_number(std::string_view text, double least, double most) {
  const auto number = parse_whole<double>(text);
  if (!number || !std::isfinite(*number) || *number < least || *number > most) {
    return wanted("a number", least, most);
  }
  return *number;
}

tl::expected<std::int64_t, std::string> parse_integer(std::string_view text, double least, double most,
                                                      std::uint64_t type_most) {
  const auto number = parse_whole<std::int64_t>(text);
  if (!number || static_cast<double>(*number) < least || static_cast<double>(*number) > most) {
    return wanted("a whole number", least, most);
  }
  if (std::cmp_greater(*number, type_most)) {
    return wanted("a whole number", least, static_cast<double>(type_most));
  }
  return *number;
}

tl::expected<duration, std::string> parse_duration(std::string_view text) {
  constexpr std::string_view units = "smhdw";
  constexpr double unit_seconds[] = {1, 60, 3600, 86'400, 604'800};
  constexpr double most_seconds = 1e12;
  if (text == "0") {
    return duration{0};
  }
  const std::size_t unit = text.empty() ? std::string_view::npos : units.find(text.back());
  const auto count = parse_number(text.substr(0, text.size() - 1), 0, HUGE_VAL);
  if (unit == std::string_view::npos || !count) {
    return tl::unexpected{std::string{"a time with a unit, such as 90m, 12h or 30d"}};
  }
  return from_seconds(std::min(*count * unit_seconds[unit], most_seconds));
}

}  // namespace mkfan
