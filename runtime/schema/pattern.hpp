#pragma once

#include <tl/expected.hpp>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct pcre2_real_code_8;

namespace mkfan::schema {

/// A compiled ECMA-262 regular expression. A copy shares the compiled form; any thread may use it.
class pattern {
public:
  /// The error says what is wrong with `source`.
  [[nodiscard]] static tl::expected<pattern, std::string> compile(std::string_view source);

  [[nodiscard]] const std::string& source() const { return source_; }

  /// Whether some part of `text` matches, or nothing if that takes too much work to tell.
  /// The work is counted in steps, not in time, so the answer is the same on every run.
  [[nodiscard]] std::optional<bool> search(std::string_view text) const;

  /// A short ASCII text of at least `least_length` characters that matches, if a brief search finds one.
  [[nodiscard]] std::optional<std::string> example(std::size_t least_length) const;

private:
  std::string source_;
  std::shared_ptr<const pcre2_real_code_8> code_;
  bool is_regular_ = false;
};

}  // namespace mkfan::schema
