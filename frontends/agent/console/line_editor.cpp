#include "frontends/agent/console/line_editor.hpp"

#include <histedit.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <clocale>
#include <utility>

#include "base/text.hpp"

namespace mkfan {

struct line_editor::parts {
  static parts& of(EditLine* editor) {
    void* self = nullptr;
    el_get(editor, EL_CLIENTDATA, &self);
    return *static_cast<parts*>(self);
  }

  static char* show_prompt(EditLine* editor) { return of(editor).prompt.data(); }

  static unsigned char give_up(EditLine* editor, int /*key*/) {
    of(editor).interrupted = true;
    return CC_EOF;
  }

  /// libedit's own read notices only a signal that comes while it is blocked.
  static int await_first_key(EditLine* editor, wchar_t* key) {
    constexpr int check_ms = 100;
    el_set(editor, EL_GETCFN, EL_BUILTIN_GETCFN);
    for (pollfd input{.fd = STDIN_FILENO, .events = POLLIN}; !of(editor).must_stop();) {
      if (poll(&input, 1, check_ms) > 0) {
        return el_wgetc(editor, key);
      }
    }
    return 0;
  }

  std::unique_ptr<History, void (*)(History*)> past{history_init(), history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor{el_init("mkfan", stdin, stdout, stderr), el_end};
  std::string prompt;
  bool (*must_stop)() = nullptr;
  bool interrupted = false;
  bool edits = isatty(STDIN_FILENO) != 0 && isatty(STDOUT_FILENO) != 0;
};

line_editor::line_editor() {
  constexpr int lines_remembered = 1000;
  // libedit decodes by the locale, and would drop all but ASCII under "C".
  std::setlocale(LC_CTYPE, "C.UTF-8");
  parts_ = std::make_unique<parts>();
  HistEvent event;
  history(parts_->past.get(), &event, H_SETSIZE, lines_remembered);
  EditLine* editor = parts_->editor.get();
  el_set(editor, EL_CLIENTDATA, parts_.get());
  el_set(editor, EL_PROMPT, &parts::show_prompt);
  el_set(editor, EL_HIST, history, parts_->past.get());
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_source(editor, nullptr);
  // While a line is edited, Ctrl-C is a key like any other. At all other times it is a signal.
  el_set(editor, EL_SETTY, "-d", "-intr", nullptr);
  el_set(editor, EL_ADDFN, "give-up", "Drop the line", &parts::give_up);
  el_set(editor, EL_BIND, "^C", "give-up", nullptr);
}

line_editor::~line_editor() = default;

line_editor::line line_editor::read(const std::string& prompt, bool (*must_stop)()) {
  parts_->must_stop = must_stop;
  std::string whole;
  for (parts_->prompt = prompt;; parts_->prompt = "... ") {
    if (parts_->edits) {
      // libedit shows the prompt first, and would lose a Ctrl-D or a Ctrl-C typed before it took the keys.
      el_set(parts_->editor.get(), EL_PREP_TERM, 1);
      el_set(parts_->editor.get(), EL_GETCFN, must_stop != nullptr ? &parts::await_first_key : nullptr);
    }
    int count = 0;
    const char* typed = el_gets(parts_->editor.get(), &count);
    if (typed == nullptr || count <= 0) {
      return {std::exchange(parts_->interrupted, false) ? line::kind::interrupted : line::kind::end};
    }
    whole += to_valid_utf8(typed);
    if (!whole.ends_with("\\\n")) {
      return {line::kind::text, std::string{trim(whole)}};
    }
    whole.erase(whole.size() - 2, 1);
  }
}

void line_editor::drop_typeahead() {
  tcflush(STDIN_FILENO, TCIFLUSH);
}

void line_editor::remember(const std::string& text) {
  HistEvent event;
  history(parts_->past.get(), &event, H_ENTER, text.c_str());
}

}  // namespace mkfan
