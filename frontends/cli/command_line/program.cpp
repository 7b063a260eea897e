#include "frontends/cli/command_line/program.hpp"

#include <algorithm>
#include <csignal>
#include <iostream>

#include "frontends/cli/command_line/parser.hpp"
#include "frontends/terminal/logging.hpp"

namespace mkfan {
namespace {

constexpr std::string_view from_stdin = "--args-from-stdin";

/// The system takes no argument of over 128 KiB, and shows each one to every user of the computer.
std::vector<std::string> with_piped_arguments(std::vector<std::string> arguments) {
  if (arguments.size() == 2 && arguments.back() == from_stdin) {
    arguments.pop_back();
    for (std::string each; std::getline(std::cin, each, '\0');) {
      arguments.push_back(each);
    }
  }
  return arguments;
}

/// Makes a write to a closed pipe or socket, or past a limit on file size, an error instead of death.
/// Unlike ignoring the signal, a handler is not inherited by the programs that tools run.
void survive_failed_writes() {
  for (const int number : {SIGPIPE, SIGXFSZ}) {
    std::signal(number, [](int /*signal*/) {});
  }
}

/// The command that a refusal is reported under, known even when the line does not parse.
std::string named_command(const std::vector<command>& commands, const std::vector<std::string>& arguments) {
  const auto found = std::find_first_of(arguments.begin(), arguments.end(), commands.begin(), commands.end(),
                                        [](const auto& word, const auto& each) { return word == each.name; });
  return found == arguments.end() ? "mkfan" : *found;
}

exit_code run_or_refuse(const std::vector<command>& commands, const std::vector<std::string>& arguments,
                        terminal& term) {
  global_arguments global;
  try {
    const invocation asked = parse_arguments(commands, global_options(global),
                                             arguments.empty() ? std::vector<std::string>{"-h"} : arguments);
    term.configure(global.format, global.color, global.events);
    if (asked.chosen == nullptr) {
      (arguments.empty() ? term.err : term.out).write(asked.text);
      return arguments.empty() ? exit_code::bad_input : exit_code::done;
    }
    start_logging(global.log_level.empty() ? asked.chosen->log_level : global.log_level,
                  global.log_format == "json", term.err.is_interactive());
    return asked.chosen->body(term);
  } catch (const input_error& error) {
    term.configure(global.format, global.color, global.events);
    term.print({.command = named_command(commands, arguments), .ok = false, .diagnostics = error.findings()});
    return exit_code::bad_input;
  }
}

}  // namespace

std::string_view program_version() {
  return MKFAN_VERSION;
}

option_list global_options(global_arguments& target) {
  option_list options;
  options.add("--format FORMAT", target.format, "Text on a terminal and JSON in a pipe, unless chosen")
      .choices({"auto", "text", "json"});
  options.add("--color WHEN", target.color, "Colour on a terminal, unless NO_COLOR is set")
      .choices({"auto", "always", "never"});
  options.add("--log-level LEVEL", target.log_level, "The least that is logged to stderr")
      .choices({"debug", "info", "warning", "error", "off"})
      .env("MKFAN_LOG_LEVEL");
  options.add("--log-format FORMAT", target.log_format, "How a log line is written")
      .choices({"text", "json"})
      .env("MKFAN_LOG_FORMAT");
  options.add("--events", target.events, "For programs: findings and progress as JSON lines on stderr");
  options.add_custom(from_stdin, "For programs: the command's arguments follow on stdin, each ended by a NUL",
                     [](const option& self, const std::string& /*text*/) {
                       throw input_error{{.code = "bad-usage",
                                          .message = self.name + " stands alone after the command",
                                          .remedy = "put the other arguments on stdin too"}};
                     });
  return options;
}

exit_code run_program(const std::vector<command>& commands, const std::vector<std::string>& arguments,
                      std::FILE* out, std::FILE* err) {
  survive_failed_writes();
  terminal term{out, err};
  try {
    const exit_code code = run_or_refuse(commands, with_piped_arguments(arguments), term);
    term.out.flush();
    return code;
  } catch (const closed_pipe&) {
    return exit_code::failed;  // The reader has seen enough, as `head` does, and needs no message.
  } catch (const std::exception& error) {
    term.report({.message = error.what()});
    return exit_code::failed;
  }
}

}  // namespace mkfan
