#include "workers/providers/rate_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ctime>

namespace mkfan {
namespace {

using std::chrono::milliseconds;

milliseconds bounded_wait(double ms) {
  constexpr double day_ms = 86'400'000;
  return milliseconds{std::llround(std::clamp(ms, 0.0, day_ms))};
}

/// Takes a number from the front of `text`, unless it is negative or not finite.
std::optional<double> take_number(std::string_view& text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc{} || !std::isfinite(number) || number < 0) {
    return std::nullopt;
  }
  text = {end, text.end()};
  return number;
}

std::optional<double> take_unit_ms(std::string_view& text) {
  constexpr std::pair<std::string_view, double> units[] = {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}};
  for (const auto& [name, ms] : units) {
    if (text.starts_with(name)) {
      text.remove_prefix(name.size());
      return ms;
    }
  }
  return text.empty() ? std::optional{1e3} : std::nullopt;
}

std::optional<milliseconds> wait_until(std::string_view text, const char* format, wall_time now) {
  const std::optional<wall_time> then = parse_utc(text, format);
  if (!then) {
    return std::nullopt;
  }
  return bounded_wait(std::chrono::duration<double, std::milli>{*then - now}.count());
}

std::optional<rate_window> window_of(std::string_view limit, std::string_view remaining,
                                     std::optional<milliseconds> reset) {
  constexpr double most = 1e15;
  const std::optional<double> allowed = take_number(limit);
  const std::optional<double> left = take_number(remaining);
  if (!allowed || !left || *allowed < 1 || *allowed > most || *left > most) {
    return std::nullopt;
  }
  return rate_window{std::llround(*allowed), std::llround(*left), reset.value_or(milliseconds{0})};
}

}  // namespace

std::optional<wall_time> parse_utc(std::string_view text, const char* format) {
  std::tm parts{};
  if (strptime(std::string{text}.c_str(), format, &parts) == nullptr) {
    return std::nullopt;
  }
  constexpr std::time_t latest = 1LL << 33;  // What the clock's type can hold.
  return std::chrono::system_clock::from_time_t(std::clamp<std::time_t>(timegm(&parts), 0, latest));
}

std::optional<milliseconds> parse_wait(std::string_view text) {
  double total_ms = 0;
  do {
    const std::optional<double> count = take_number(text);
    const std::optional<double> unit_ms = take_unit_ms(text);
    if (!count || !unit_ms) {
      return std::nullopt;
    }
    total_ms += *count * *unit_ms;
  } while (!text.empty());
  return bounded_wait(total_ms);
}

std::optional<milliseconds> read_retry_after(const http_reply& reply, wall_time now) {
  std::string_view precise = reply.header("retry-after-ms");
  if (const std::optional<double> ms = take_number(precise)) {
    return bounded_wait(*ms);
  }
  const std::string_view text = reply.header("retry-after");
  const std::optional<milliseconds> wait = parse_wait(text);
  return wait ? wait : wait_until(text, http_date, now);
}

std::optional<rate_window> read_rate_window(const http_reply& reply, std::string_view unit, wall_time now) {
  if (reply.headers.find("-ratelimit-") == std::string::npos) {
    return std::nullopt;
  }
  const auto openai = [&](const char* part) {
    return reply.header(fmt::format("x-ratelimit-{}-{}", part, unit));
  };
  if (auto window = window_of(openai("limit"), openai("remaining"), parse_wait(openai("reset")))) {
    return window;
  }
  const auto anthropic = [&](const char* part) {
    return reply.header(fmt::format("anthropic-ratelimit-{}-{}", unit, part));
  };
  return window_of(anthropic("limit"), anthropic("remaining"), wait_until(anthropic("reset"), rfc_3339, now));
}

}  // namespace mkfan
