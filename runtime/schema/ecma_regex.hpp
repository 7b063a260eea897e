#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>

namespace mkfan::schema {

struct pcre_source {
  std::string text;
  bool is_regular = true;  ///< It has no look-around and no back-reference.
};

/// An ECMA-262 regular expression in PCRE2's syntax, or why it is not one. The two differ in `.`, `\s`,
/// `\v`, `\u`, classes and the names of properties, and PCRE2 gives a meaning to much that ECMA-262 lacks.
/// Pydantic passes Python's `(?i)`, `(?P<name>`, `\A` and `\Z` through, so those are read too.
[[nodiscard]] tl::expected<pcre_source, std::string> translate_regex(std::string_view ecma);

}  // namespace mkfan::schema
