#include "runtime/interpreter/json_in_reply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/interpreter/code_fence.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using json_or_doubt = tl::expected<value, std::string>;

/// What one pass over a value's text shows, whether or not that is valid.
struct outline {
  std::size_t length = 0;  ///< Up to the bracket that closes the first, or else all of the text.
  std::size_t keys = 0;
  char stray_escape = 0;  ///< The `b` of `\beta`, or the `f` of `\frac`.
};

outline outline_of(std::string_view text) {
  outline seen;
  std::size_t depth = 0;
  bool in_string = false;
  while (seen.length < text.size()) {
    const char c = text[seen.length++];
    if (in_string && c == '\\' && seen.length < text.size()) {
      const char escaped = text[seen.length++];
      seen.stray_escape = escaped == 'b' || escaped == 'f' ? escaped : seen.stray_escape;
    } else if (in_string || c == '"') {
      in_string = in_string != (c == '"');
    } else if (c == ':') {
      ++seen.keys;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if ((c == '}' || c == ']') && --depth == 0) {
      break;
    }
  }
  return seen;
}

struct census {
  std::size_t keys = 0;
  bool is_finite = true;

  void add(const value& content) {
    is_finite = is_finite && std::isfinite(content.number_or(0));
    keys += content.entries().size();
    for (const auto& [key, member] : content.entries()) {
      add(member);
    }
    for (const value& item : content.items()) {
      add(item);
    }
  }
};

/// A paid reply is not lost to a raw line break or half an emoji.
tl::expected<value, json_error> parse_repaired(std::string_view text) {
  auto parsed = parse_json(text);
  return parsed ? parsed : parse_json(repair_json_strings(text));
}

json_or_doubt as_meant(std::string_view text, const tl::expected<value, json_error>& parsed) {
  if (!parsed) {
    return tl::unexpected{"is not JSON: " + parsed.error().message};
  }
  const outline written = outline_of(text);
  census read;
  read.add(*parsed);
  if (written.stray_escape != 0) {
    return tl::unexpected{
        fmt::format("has \\{}, which JSON reads as a control character; a backslash is written \\\\",
                    written.stray_escape)};
  }
  if (!read.is_finite) {
    return tl::unexpected<std::string>{"has NaN or Infinity, which JSON does not allow"};
  }
  return read.keys == written.keys ? json_or_doubt{*parsed}
                                   : tl::unexpected<std::string>{"gives one key twice"};
}

/// `[see above]` or `{name}`: nothing in it could be data.
bool is_aside(std::string_view bracketed) {
  const std::string_view inside = trim_start(bracketed.substr(1));
  const bool is_closed = bracketed.size() > 1 && (bracketed.back() == ']' || bracketed.back() == '}');
  return is_closed && word_length(inside) > 0 && (inside.front() < '0' || inside.front() > '9') &&
         inside.find_first_of(bracketed.front() == '{' ? "\"{[:" : "\"{[") == std::string_view::npos;
}

/// Nothing when the prose has no JSON at all.
std::optional<json_or_doubt> json_in_prose(std::string_view rest) {
  std::optional<json_or_doubt> found;
  for (std::size_t at = 0; (at = rest.find_first_of("{[]}")) != std::string_view::npos;) {
    if (rest[at] == '}' || rest[at] == ']') {  // What came before may be the inside of a larger value.
      return tl::unexpected{fmt::format("is not JSON: a {} closes nothing", rest[at])};
    }
    const std::string_view bracketed = rest.substr(at, outline_of(rest.substr(at)).length);
    rest.remove_prefix(at + bracketed.size());
    const auto parsed = parse_repaired(bracketed);
    if (!parsed && is_aside(bracketed)) {
      continue;
    }
    if (parsed && found) {
      return tl::unexpected<std::string>{"holds more than one JSON value"};
    }
    found = as_meant(bracketed, parsed);
    if (!found->has_value()) {
      break;
    }
  }
  return found;
}

}  // namespace

tl::expected<value, std::string> json_in_reply(std::string_view reply) {
  reply = trim(reply);
  const std::string_view unfenced = without_code_fence(reply);
  // A fence's first line is dropped, so nothing but the name of a language may stand there.
  const std::string_view dropped = reply.starts_with('`') ? reply.substr(0, reply.find('\n')) : "";
  const auto whole = parse_repaired(unfenced);
  if (whole && dropped.find_first_of("{[") == std::string_view::npos) {
    return as_meant(unfenced, whole);
  }
  const std::optional<json_or_doubt> inside = json_in_prose(reply);
  return inside ? *inside : as_meant(unfenced, whole);
}

}  // namespace mkfan
