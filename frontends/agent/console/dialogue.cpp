#include "frontends/agent/console/dialogue.hpp"

#include "base/text.hpp"
#include "frontends/terminal/interrupts.hpp"
#include "frontends/wording/wording.hpp"

namespace mkfan {

void dialogue::say(std::string_view text, style look) {
  term_.out.write(term_.out.paint(look, printable(text)) + "\n");
  term_.out.flush();
}

void dialogue::note(std::string_view text) {
  constexpr std::size_t width_of_a_pipe = 200;
  const std::size_t width = term_.out.width() != 0 ? term_.out.width() : width_of_a_pipe;
  say(cut_to_width("  " + printable_line(first_code_points(text, width)), width), style::dim);
}

void dialogue::warn(const diagnostic& finding) {
  if (warned_.insert(to_string(finding, command_line_wording)).second) {
    term_.report(finding);
  }
}

line_editor::line dialogue::read(const std::string& prompt, bool (*must_stop)()) {
  line_editor::line typed = editor_.read(prompt, must_stop);
  if (typed.how != line_editor::line::kind::text && term_.out.is_terminal()) {
    say("");
  }
  return typed;
}

std::optional<std::string> dialogue::ask(std::string_view question, const std::string& prompt) {
  if (wants_stop()) {
    return std::nullopt;
  }
  line_editor::drop_typeahead();
  say(question, style::yellow);
  line_editor::line answer = read(prompt, interrupts::came);
  gave_up_ = answer.how != line_editor::line::kind::text;
  return gave_up_ ? std::nullopt : std::optional{std::move(answer.text)};
}

bool dialogue::confirm(std::string_view question) {
  return is_yes(ask(question, "[y/N] ").value_or(""));
}

bool dialogue::is_yes(std::string_view answer) {
  return ascii_lower(answer) == "y" || ascii_lower(answer) == "yes";
}

bool dialogue::wants_stop() const {
  return gave_up_ || interrupts::came();
}

}  // namespace mkfan
