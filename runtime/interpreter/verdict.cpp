#include "runtime/interpreter/verdict.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "runtime/interpreter/json_in_reply.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::string_view digits = "0123456789";

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional{number} : std::nullopt;
}

std::optional<std::int64_t> choice_of(const value& choice) {
  if (const double* number = choice.if_float()) {
    const std::string text = float_repr(*number);
    return text.ends_with(".0") ? whole_number(text.substr(0, text.size() - 2)) : std::nullopt;
  }
  return choice.if_integer() != nullptr ? *choice.if_integer() : whole_number(trim(choice.text()));
}

bool says_none(std::string_view text) {
  const std::string words = ascii_lower(trim(text.substr(0, text.find_last_not_of('.') + 1)));
  return words == "none" || words == "none of these" || words == "none of these is true" ||
         words == "none of the above";
}

/// "not option 1", "1 does not hold"
bool is_denied(std::string_view before, std::string_view after) {
  const std::string lead = ascii_lower(trim(before));
  const std::string rest = ascii_lower(trim(after));
  return std::ranges::any_of(std::array{"not", "not option", "not condition"},
                             [&](auto words) { return lead.ends_with(words); }) ||
         std::ranges::any_of(std::array{"is not", "isn't", "is false", "does not", "doesn't", "fails"},
                             [&](auto words) { return rest.starts_with(words); });
}

/// The choice that plain words make. A digit inside a word, or after a minus sign, names no option.
std::optional<judge_choice> choice_in_words(std::string_view text, std::int64_t none) {
  if (says_none(text)) {
    return judge_choice{none, "words"};
  }
  const std::size_t first = text.find_first_of(digits);
  if (first == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t end = text.find_last_of(digits) + 1;
  const std::string_view before = last_code_points(text.substr(0, first), 1);
  const auto is_joined = [](std::string_view next) { return word_length(next.substr(0, 1)) > 0; };
  const std::optional<std::int64_t> number = whole_number(text.substr(first, end - first));
  if (!number || before == "-" || is_joined(before) || is_joined(text.substr(end))) {
    return std::nullopt;
  }
  const bool also_says_none = *number != none && ascii_lower(text).find("none of") != std::string::npos;
  if (also_says_none || is_denied(text.substr(0, first), text.substr(end))) {
    return std::nullopt;
  }
  return judge_choice{*number, end - first == text.size() ? "bare" : "only-number"};
}

}  // namespace

std::optional<judge_choice> lenient_choice(std::string_view reply) {
  reply = trim(reply);
  if (const auto number = choice_of(parse_json(reply).value_or(value{})["choice"])) {
    return judge_choice{*number};
  }
  const std::size_t last = reply.find_last_of(digits);
  if (last == std::string_view::npos) {
    return std::nullopt;
  }
  const std::size_t first = reply.find_last_not_of(digits, last) + 1;
  const auto number = whole_number(reply.substr(first, last + 1 - first));
  const bool bare = first == 0 && last + 1 == reply.size();
  return number ? std::optional{judge_choice{*number, bare ? "bare" : "last-number"}} : std::nullopt;
}

std::optional<judge_choice> strict_choice(std::string_view reply, std::int64_t none) {
  const value json = json_in_reply(reply).value_or(value{});
  if (const value* choice = json.entries().find("choice")) {
    const std::optional<std::int64_t> number = choice_of(*choice);
    return number ? judge_choice{*number} : choice_in_words(choice->text(), none);
  }
  // Among several fields, a number may as well be a score.
  return json.entries().size() > 1 ? std::nullopt : choice_in_words(trim(reply), none);
}

}  // namespace mkfan
