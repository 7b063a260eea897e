#include "workers/providers/web_page.hpp"

#include "base/text.hpp"
#include "workers/providers/signs.hpp"

namespace mkfan {

bool is_web_page(std::string_view body) {
  constexpr std::string_view page_tags[] = {"<!doctype html", "<html", "<head", "<body", "<title", "<h1"};
  constexpr std::size_t head_bytes = 1024;
  const std::string head = ascii_lower(to_valid_utf8(body.substr(0, head_bytes)));
  return trim_start(head).starts_with('<') && shows(head, page_tags);
}

std::string visible_text(std::string_view page) {
  const std::string valid = to_valid_utf8(page);
  const std::string lower = ascii_lower(valid);
  std::string text;
  for (std::size_t at = 0; at < valid.size();) {
    const std::size_t tag = std::min(lower.find('<', at), lower.size());
    if (const std::string_view words = trim(std::string_view{valid}.substr(at, tag - at)); !words.empty()) {
      text.append(text.empty() ? "" : " ").append(words);
    }
    const std::string_view rest = std::string_view{lower}.substr(tag);
    const std::size_t last_tag = rest.starts_with("<style")    ? lower.find("</style", tag)
                                 : rest.starts_with("<script") ? lower.find("</script", tag)
                                                               : tag;
    at = std::min(lower.find('>', last_tag), lower.size()) + 1;
  }
  return text;
}

}  // namespace mkfan
