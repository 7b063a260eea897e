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

}  // namespace mkfan
