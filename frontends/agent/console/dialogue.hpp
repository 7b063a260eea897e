#pragma once

#include <optional>
#include <set>

#include "frontends/agent/console/line_editor.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// The person at the console: what they are told, and what they answer.
class dialogue {
public:
  explicit dialogue(terminal& term) : term_{term} {}

  [[nodiscard]] terminal& term() { return term_; }
  [[nodiscard]] line_editor& editor() { return editor_; }

  /// `text` may be untrusted, and may have several lines.
  void say(std::string_view text, style look = style::plain);
  /// One dim, indented line, cut to the terminal's width.
  void note(std::string_view text);
  /// Once for each finding, since every run loads the same config.
  void warn(const diagnostic& finding);

  [[nodiscard]] line_editor::line read(const std::string& prompt, bool (*must_stop)() = nullptr);
  /// Nothing after Ctrl-C or at the end of the input, either of which stops the work at hand.
  [[nodiscard]] std::optional<std::string> ask(std::string_view question, const std::string& prompt);
  /// Only a yes is one.
  [[nodiscard]] bool confirm(std::string_view question);
  [[nodiscard]] static bool is_yes(std::string_view answer);

  /// Whether the user has asked to stop, since `start_work`.
  [[nodiscard]] bool wants_stop() const;
  void start_work() { gave_up_ = false; }

private:
  terminal& term_;
  line_editor editor_;
  std::set<std::string> warned_;
  bool gave_up_ = false;
};

}  // namespace mkfan
