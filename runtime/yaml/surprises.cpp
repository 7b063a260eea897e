#include "runtime/yaml/surprises.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::string_view digits = "0123456789";

diagnostic warning(std::string message, std::string remedy, const char* code = "yaml-surprise") {
  return {
      .level = severity::warning, .code = code, .message = std::move(message), .remedy = std::move(remedy)};
}

diagnostic comment_warning() {
  return warning("'#' starts a comment here, so the rest of the line is not part of the value",
                 "put the value in quotes, or the comment on its own line", "unquoted-hash");
}

bool is_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(digits) == npos;
}

/// A code, a time, a telephone number or a version: its spelling says more than its number does.
bool loses_its_spelling(std::string_view number) {
  number.remove_prefix(number.starts_with('-') ? 1 : 0);
  const std::size_t point = number.find('.');
  const std::string_view whole = number.substr(0, point);
  const std::string_view fraction = point == npos ? "" : number.substr(point + 1);
  const bool drops_a_zero = is_digits(fraction) && fraction.ends_with('0') &&
                            fraction.find_first_not_of('0') != npos && is_digits(whole) && whole != "0";
  return drops_a_zero || (whole.size() > 1 && whole.starts_with('0')) || whole.find(':') != npos ||
         (point == npos && whole.starts_with('+'));
}

/// `1e-5` with the point and the sign that YAML 1.1 needs to see a number. Empty for any other text.
std::string as_yaml_float(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark == npos || text.find_first_not_of("0123456789.eE+-") != npos) {
    return "";
  }
  const std::string_view mantissa = text.substr(0, mark);
  const std::string_view exponent = text.substr(mark + 1);
  const bool has_sign = exponent.find_first_of("+-") == 0;
  const bool has_point = mantissa.find('.') == 1 && is_digits(mantissa.substr(2));
  if (!is_digits(has_point ? mantissa.substr(0, 1) : mantissa) ||
      !is_digits(exponent.substr(has_sign ? 1 : 0)) || exponent.size() > 3) {
    return "";
  }
  return fmt::format("{}{}e{}{}", mantissa, has_point ? "" : ".0", has_sign ? "" : "+", exponent);
}

/// Where the plain scalar `text` ends in `source`, which may have folded it over several lines.
std::size_t end_of_plain(std::string_view source, std::size_t offset, std::string_view text) {
  for (const char each : text) {
    if (each != ' ' && each != '\n') {
      offset = std::min(source.find(each, offset), source.size() - 1) + 1;
    }
  }
  return offset;
}

/// Whether `rest`, which starts with blanks and '#', reads as more of `text` and not as a remark on it.
bool runs_on(std::string_view text, std::string_view rest) {
  constexpr std::ptrdiff_t blanks_in_a_sentence = 3;
  const std::string_view comment = rest.substr(rest.find('#') + 1);
  const auto blanks = std::count(text.begin(), text.end(), ' ');
  if (!trim(comment.substr(0, 1)).empty()) {
    return blanks > 0 || is_digits(comment.substr(0, 1));
  }
  return rest.starts_with(" # of ") || (rest.starts_with(" # ") && blanks >= blanks_in_a_sentence);
}

}  // namespace

void surprise_finder::see_plain(std::size_t offset, const std::string& text, const value& typed) {
  if (typed.if_string() != nullptr) {
    if (const std::string number = as_yaml_float(text); !number.empty()) {
      by_node_[offset] = {warning(fmt::format("YAML reads {} as text", text),
                                  fmt::format("write {} for the number, or put the text in quotes", number)),
                          offset};
    } else {
      see_comment(offset, text);
    }
  } else if (typed.if_bool() != nullptr ? ascii_lower(text) != to_json(typed) : loses_its_spelling(text)) {
    by_node_[offset] = {warning(fmt::format("YAML reads {} as {}", text, to_json(typed)),
                                fmt::format("write \"{}\" for the text, or else {}", text, to_json(typed))),
                        offset};
  }
}

void surprise_finder::see_comment(std::size_t offset, const std::string& text) {
  const std::string_view source = source_.text();
  const std::size_t end = end_of_plain(source, offset, text);
  const std::size_t hash = source.find_first_not_of(" \t", end);
  if (hash == npos || source[hash] != '#' || ascii_lower(text) == "otherwise") {
    return;
  }
  by_node_[offset] = {comment_warning(), hash, !runs_on(text, source.substr(end))};
}

void surprise_finder::see_quoted(std::size_t offset, const std::string& text) {
  if (text.find_first_of("\a\b\f\v") != npos) {
    by_node_[offset] = {warning(R"(between double quotes, \a, \b, \f and \v are control characters)",
                                "use single quotes or a '|' block, or double each backslash"),
                        offset};
  }
}

void surprise_finder::see_bare_key(std::size_t offset, const std::string& text) {
  const std::string_view source = source_.text();
  const std::size_t next = source.find_first_not_of(" \t", offset + text.size());
  if (next == npos || text.empty() || !source.substr(offset).starts_with(text)) {
    return;
  }
  if (source[next] == ',' || source[next] == '}') {
    by_node_[offset] = {
        warning("YAML reads this as a key with no value, since a comma or a brace is before it",
                "put the whole text in quotes"),
        offset};
  } else if (const std::size_t hash = source.find_first_not_of(" \t", next + 1);
             hash != npos && source[hash] == '#' && !trim(source.substr(hash + 1, 1)).empty()) {
    by_node_[offset] = {comment_warning(), hash};
  }
}

std::vector<diagnostic> surprise_finder::warnings(const yaml_place& root) && {
  std::vector<diagnostic> all;
  collect(root, "", content_kind::checked, all);
  return all;
}

void surprise_finder::collect(const yaml_place& place, const std::string& key, content_kind kind,
                              std::vector<diagnostic>& into) {
  const auto report = [&](std::size_t node) {
    const auto found = by_node_.find(node);
    if (found != by_node_.end() && kind != content_kind::checked &&
        (kind == content_kind::prose || !found->second.only_in_prose)) {
      into.push_back(source_.at(found->second.offset, std::move(found->second.warning)));
      by_node_.erase(found);  // An alias leads to the same node again.
    }
  };
  report(place.begin);
  for (const auto& [name, child] : place.children) {
    report(child.key);
    content_kind inner = kind;
    if (kind == content_kind::checked && key != "states") {
      if (name == "context" || name == "input" || name == "params") {
        inner = content_kind::data;
      } else if (name == "prompt" || name == "structure" || name == "execution" || name == "when" ||
                 name == "ask") {
        inner = content_kind::prose;
      }
    }
    collect(*child.place, name, inner, into);
  }
}

}  // namespace mkfan
