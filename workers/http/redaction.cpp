#include "workers/http/redaction.hpp"

#include "base/text.hpp"

namespace mkfan {
namespace {

void hide(std::string& text, std::string_view secret) {
  std::size_t at = text.find(secret);
  if (at == std::string::npos) {
    return;
  }
  std::string hidden;
  std::size_t from = 0;
  for (; at != std::string::npos; at = text.find(secret, from)) {
    hidden.append(text, from, at - from).append("[key]");
    from = at + secret.size();
  }
  text = hidden.append(text, from);
}

}  // namespace

void scrub_key(std::string& text, std::string_view key) {
  constexpr std::size_t shortest_secret = 12;
  if (key.size() >= shortest_secret) {
    hide(text, key);
  }
}

void scrub_cause(std::string& text, std::string_view secret) {
  constexpr std::size_t shortest_hidden = 4;
  if (secret.size() >= shortest_hidden) {
    hide(text, secret);
  }
}

std::string one_line_cause(std::string_view said, std::string_view key) {
  constexpr std::size_t most_code_points = 400;
  std::string text = to_valid_utf8(said);
  scrub_cause(text, key);
  const std::string_view whole = trim(text);
  const std::string_view kept = first_code_points(whole, most_code_points);
  std::string line;
  for (const char c : kept) {
    if (static_cast<unsigned char>(c) > ' ' && c != '\x7F') {
      line += c;
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  return kept.size() < whole.size() ? line + "…" : line;
}

}  // namespace mkfan
