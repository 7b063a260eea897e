#pragma once

#include <memory>
#include <string>

namespace mkfan {

/// Reads lines from standard input: on a terminal with libedit's editing and history, and from a pipe as they
/// are, with no prompt. One at a time.
class line_editor {
public:
  struct line {
    enum class kind { text, interrupted, end };

    kind how = kind::text;
    std::string text;  ///< Trimmed UTF-8.
  };

  line_editor();
  ~line_editor();

  /// A line that ends in a backslash goes on in the next. The input ends early if `must_stop` says so.
  [[nodiscard]] line read(const std::string& prompt, bool (*must_stop)());
  /// Drops what was typed or pasted ahead, so that it cannot answer a question that nobody has seen.
  static void drop_typeahead();
  /// Puts a line within reach of the arrow keys.
  void remember(const std::string& text);

private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace mkfan
