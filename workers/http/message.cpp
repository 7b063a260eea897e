#include "workers/http/message.hpp"

#include <curl/curl.h>

#include <algorithm>
#include <memory>
#include <tuple>

#include "base/text.hpp"

namespace mkfan {
namespace {

using url_parts = std::unique_ptr<CURLU, decltype(&curl_url_cleanup)>;

/// What is not a URL has no parts.
url_parts parse_url(const std::string& url) {
  url_parts parts{curl_url(), curl_url_cleanup};
  if (curl_url_set(parts.get(), CURLUPART_URL, url.c_str(), 0) != CURLUE_OK) {
    parts.reset(curl_url());
  }
  return parts;
}

std::string part_of(const url_parts& url, CURLUPart which, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url.get(), which, &text, flags) != CURLUE_OK) {
    return {};
  }
  const std::unique_ptr<char, decltype(&curl_free)> owner{text, curl_free};
  return text;
}

}  // namespace

std::string_view http_reply::header(std::string_view name) const {
  for (std::string_view rest = headers; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.starts_with(name) && line.substr(name.size()).starts_with(':')) {
      return trim(line.substr(name.size() + 1));
    }
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return {};
}

std::vector<std::string> overlaid(std::vector<std::string> usual, const std::vector<std::string>& own) {
  const auto name_of = [](std::string_view line) { return ascii_lower(line.substr(0, line.find(':'))); };
  for (const std::string& line : own) {
    std::erase_if(usual, [&](const std::string& other) { return name_of(other) == name_of(line); });
  }
  usual.insert(usual.end(), own.begin(), own.end());
  return usual;
}

std::string host_of(const std::string& url) {
  const url_parts parts = parse_url(url);
  const std::string scheme = ascii_lower(part_of(parts, CURLUPART_SCHEME));
  return scheme == "http" || scheme == "https" ? ascii_lower(part_of(parts, CURLUPART_HOST)) : std::string{};
}

int port_of(const std::string& url) {
  const std::string port = part_of(parse_url(url), CURLUPART_PORT, CURLU_DEFAULT_PORT);
  return port.empty() ? 0 : std::stoi(port);
}

bool is_same_origin(const std::string& url, const std::string& other) {
  const auto origin = [](const std::string& of) {
    return std::tuple{ascii_lower(part_of(parse_url(of), CURLUPART_SCHEME)), host_of(of), port_of(of)};
  };
  return !host_of(url).empty() && origin(url) == origin(other);
}

std::string url_escaped(const std::string& text) {
  const std::unique_ptr<char, decltype(&curl_free)> escaped{curl_easy_escape(nullptr, text.c_str(), 0),
                                                            curl_free};
  return escaped ? escaped.get() : "";
}

std::string public_url(const std::string& url) {
  const url_parts parts = parse_url(url);
  for (const CURLUPart secret : {CURLUPART_USER, CURLUPART_PASSWORD, CURLUPART_QUERY}) {
    curl_url_set(parts.get(), secret, nullptr, 0);
  }
  return part_of(parts, CURLUPART_URL);
}

}  // namespace mkfan
