#include "workers/providers/logprobs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/text.hpp"

namespace mkfan {
namespace {

/// Where the JSON value that begins `text` at `at` ends: at the comma or the bracket after it.
std::size_t end_of_member(std::string_view text, std::size_t at) {
  bool in_string = false;
  for (int depth = 0; at < text.size(); ++at) {
    const char next = text[at];
    if (in_string && next == '\\') {
      ++at;
    } else if (next == '"') {
      in_string = !in_string;
    } else if (!in_string && (next == '{' || next == '[')) {
      ++depth;
    } else if (!in_string && (next == '}' || next == ']' || next == ',') && depth == 0) {
      break;
    } else if (!in_string && (next == '}' || next == ']')) {
      --depth;
    }
  }
  return std::min(at, text.size());
}

/// The bytes of the answer. A wrong guess only ranks a row badly, which the agreement's rule allows for.
std::pair<std::size_t, std::size_t> answer_span(std::string_view text, const std::string& field) {
  constexpr std::string_view reasoning_end = "</think>";
  const std::size_t thought = text.rfind(reasoning_end);
  std::size_t from = thought == std::string_view::npos ? 0 : thought + reasoning_end.size();
  std::size_t to = text.size();
  for (const std::string& key : field.empty() ? std::vector<std::string>{} : split(field, '.')) {
    const std::size_t colon = text.substr(0, to).find('"' + key + "\":", from);
    if (colon == std::string_view::npos) {
      break;
    }
    from = colon + key.size() + 3;
    to = end_of_member(text, from);
  }
  return {from, to};
}

}  // namespace

std::vector<rated_token> read_rated_tokens(const value& listed) {
  std::vector<rated_token> tokens;
  for (const value& each : listed.items()) {
    const double logprob = each["logprob"].number_or(NAN);
    if (!std::isfinite(logprob)) {
      return {};
    }
    tokens.push_back({each["token"].text(), std::clamp(logprob, -1e6, 0.0)});
  }
  return tokens;
}

void rate_reply(call_result& reply, const model_call& call) {
  const std::vector<rated_token> tokens = std::exchange(reply.rated_tokens, {});
  if (tokens.empty() || !call.rated_field) {
    return;
  }
  std::string text;
  for (const rated_token& each : tokens) {
    text += each.text;
  }
  const auto [from, to] = answer_span(text, *call.rated_field);
  double sum = 0;
  for (std::size_t at = 0; const rated_token& each : tokens) {
    sum += at < to && at + each.text.size() > from ? each.logprob : 0;
    at += each.text.size();
  }
  reply.logprob = sum;
}

}  // namespace mkfan
