#include "runtime/check/stray_placeholders.hpp"

#include <algorithm>
#include <optional>

#include "base/text.hpp"
#include "runtime/machine/placeholder_check.hpp"
#include "runtime/machine/template.hpp"

namespace mkfan {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// In code points. It bounds each look around a brace, so that the scan takes linear time.
constexpr std::size_t longest_placeholder = 100;
constexpr std::size_t most_reported = 20;

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != npos;
}

bool starts_with_digit(std::string_view text) {
  return text.find_first_of("0123456789") == 0;
}

/// `item['Unit Price'][0] | round` is `item.unit_price`.
std::string nearest_path(std::string_view inside) {
  std::string dotted{inside.substr(0, inside.find_first_of("|:!,+*"))};
  std::erase_if(dotted, [](char each) { return has_any("]'\"", {&each, 1}); });
  std::replace(dotted.begin(), dotted.end(), '[', '.');
  std::string path;
  for (const std::string& part : split(dotted, '.')) {
    const std::string key = as_key(trim(part));
    if (key.find_first_not_of("0123456789") == npos || part.ends_with("()")) {
      break;
    }
    path += (path.empty() ? "" : ".") + key;
  }
  return path;
}

/// Opening braces before a word, and what follows them on their line.
struct braced_text {
  std::size_t opened = 0;
  std::size_t closed = 0;
  std::string root;
  std::string_view inside;
  std::string_view whole;
};

braced_text read_braces(std::string_view text) {
  text = first_code_points(text, longest_placeholder);
  const std::size_t opened = std::min(text.find_first_not_of('{'), text.size());
  const std::size_t begin = text.size() - trim_start(text.substr(opened)).size();
  const std::size_t end = std::min(text.find_first_of("{}\n", begin), text.size());
  const std::size_t after = std::min(text.find_first_not_of('}', end), text.size());
  const std::string_view inside = trim(text.substr(begin, end - begin));
  const std::string root{inside.substr(0, word_length(inside))};
  if (after == end) {
    const std::string_view word = inside.substr(0, inside.find(' '));
    return {opened, 0, root, word, text.substr(0, begin + word.size())};
  }
  return {opened, after - end, root, inside, text.substr(0, after)};
}

class stray_finder {
public:
  stray_finder(std::string_view source, const template_setting& setting)
      : parsed_{parse_template(source)}, setting_{setting} {}

  std::vector<stray_placeholder> find() && {
    for (const std::string& literal : parsed_.literals) {
      for (std::size_t at = 0; at < literal.size() && found_.size() < most_reported; ++at) {
        look_at(std::string_view{literal}.substr(0, at), std::string_view{literal}.substr(at));
      }
    }
    return std::move(found_);
  }

private:
  void look_at(std::string_view before, std::string_view rest) {
    if (rest.starts_with('`')) {
      in_backticks_ = !in_backticks_;
    } else if (rest.starts_with('{')) {
      ++depth_;
      if (const braced_text text = before.ends_with('{') ? braced_text{} : read_braces(rest);
          is_stray(text, before, rest)) {
        report(text.whole, text.inside);
      }
    } else if (rest.starts_with('}') && depth_ > 0) {
      --depth_;
    } else if (rest.starts_with("}}")) {
      look_at_unopened(last_code_points(before, longest_placeholder));
    }
  }

  void look_at_unopened(std::string_view before) {
    const std::size_t end = before.find_last_not_of(' ') + 1;
    const std::string_view tail = before.substr(before.substr(0, end).find_last_of(" \n\t\"'(:=>") + 1);
    if (setting_.has_name(std::string{tail.substr(0, word_length(tail))})) {
      report(std::string{tail} + "}}", tail);
    }
  }

  [[nodiscard]] bool is_stray(const braced_text& text, std::string_view before, std::string_view rest) const {
    if (text.root.empty() || starts_with_digit(text.root)) {
      return false;
    }
    return text.opened > 1 ? is_stray_double(text, rest) : is_stray_single(text, before, rest);
  }

  /// Code has `{{color: "red"}}`, `{{x, y}}` and `{{a}, {b}}`.
  [[nodiscard]] bool is_stray_double(const braced_text& text, std::string_view rest) const {
    const bool is_listing = trim_start(text.inside.substr(text.root.size())).find_first_of(":,") == 0 ||
                            (text.closed == 1 && rest.substr(text.whole.size()).starts_with(", {"));
    if (setting_.has_name(text.root)) {
      return !is_listing;
    }
    const bool closes_later = first_code_points(rest, longest_placeholder).find("}}") != npos;
    return !has_any(text.inside, ":,;=+*<>\\") && (text.closed > 1 || (text.closed == 1 && !closes_later));
  }

  /// One brace is common in honest text, so it takes a name that the prompt otherwise goes without.
  [[nodiscard]] bool is_stray_single(const braced_text& text, std::string_view before,
                                     std::string_view rest) const {
    const bool is_bare = text.inside == text.root;
    const bool is_path = text.inside.substr(text.root.size()).find_first_of(".[") == 0;
    if (text.closed == 0 || !(is_bare || is_path) || has_any(text.inside, ",;=(") ||
        !(setting_.has_name(text.root) || (is_bare && setting_.ignores_item))) {
      return false;
    }
    const std::string path = nearest_path(text.inside);
    const bool is_read = std::any_of(parsed_.placeholders.begin(), parsed_.placeholders.end(),
                                     [&](const placeholder& each) { return each.path == path; });
    return !is_read && (parsed_.placeholders.empty() || !is_code(before, rest.substr(text.whole.size())));
  }

  /// Among other text in backticks, in a Python f-string, or after a LaTeX command.
  [[nodiscard]] bool is_code(std::string_view before, std::string_view after) const {
    before = last_code_points(before, longest_placeholder);
    const std::string_view line = before.substr(before.rfind('\n') + 1);
    const bool is_all_of_the_quote = trim(before).ends_with('`') && trim_start(after).starts_with('`');
    return (in_backticks_ && !is_all_of_the_quote) || line.find("f\"") != npos || line.find("f'") != npos ||
           has_any(line.substr(line.rfind(' ') + 1), "\\");
  }

  void report(std::string_view written, std::string_view inside) {
    std::string path = nearest_path(inside);
    if (!setting_.has_name(path.substr(0, path.find('.'))) && setting_.has_name("item")) {
      path.insert(0, "item.");
    }
    found_.push_back({std::string{written}, std::move(path)});
  }

  text_template parsed_;
  const template_setting& setting_;
  std::size_t depth_ = 0;  ///< Of the braces that are open.
  bool in_backticks_ = false;
  std::vector<stray_placeholder> found_;
};

}  // namespace

std::vector<stray_placeholder> find_stray_placeholders(std::string_view source,
                                                       const template_setting& setting) {
  return stray_finder{source, setting}.find();
}

}  // namespace mkfan
