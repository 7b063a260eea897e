#include "runtime/machine/template.hpp"

#include "base/text.hpp"

namespace mkfan {
namespace {

std::size_t path_length(std::string_view text) {
  std::size_t length = word_length(text);
  while (length < text.size() && text[length] == '.') {
    length += 1 + word_length(text.substr(length + 1));
  }
  return length;
}

}  // namespace

const value& placeholder::below(const value& root_value) const {
  const value* found = &root_value;
  for (auto key = keys.begin() + 1; key != keys.end(); ++key) {
    found = &(*found)[*key];
  }
  return *found;
}

const placeholder* text_template::whole() const {
  const bool alone = placeholders.size() == 1 && trim(literals[0]).empty() && trim(literals[1]).empty();
  return alone ? placeholders.data() : nullptr;
}

text_template parse_template(std::string_view source) {
  text_template parsed;
  std::size_t taken = 0;
  for (std::size_t open = source.find("{{"); open != std::string_view::npos;
       open = source.find("{{", std::max(open + 1, taken))) {
    const std::string_view inside = trim_start(source.substr(open + 2));
    const std::string_view path = inside.substr(0, path_length(inside));
    const std::string_view rest = trim_start(inside.substr(path.size()));
    if (!path.empty() && rest.starts_with("}}")) {
      parsed.literals.back() = source.substr(taken, open - taken);
      parsed.placeholders.push_back({std::string{path}, split(path, '.'), open});
      parsed.literals.emplace_back();
      taken = source.size() - rest.size() + 2;
    }
  }
  parsed.literals.back() = source.substr(taken);
  return parsed;
}

}  // namespace mkfan
