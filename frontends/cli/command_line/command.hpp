#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "frontends/cli/command_line/options.hpp"
#include "frontends/terminal/exit_code.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// A subcommand. Every one is declared at each start, so declaring does no other work.
///
///     struct arguments { std::string run; bool wait = false; };
///     exit_code show_result(const arguments& args, terminal& term);
///
///     command result_command() {
///       command self{.name = "result", .summary = "Print a run's result", .examples = {"mkfan result RUN"}};
///       auto& args = self.runs(show_result);
///       self.options.add("RUN", args.run, "The run's id").required();
///       self.options.add("--wait", args.wait, "Wait until the run ends");
///       return self;
///     }
struct command {
  std::string name;
  std::string summary;  ///< One line, with no full stop.
  std::vector<std::string> examples;
  std::string log_level = "warning";  ///< Without --log-level. A server wants "info".
  option_list options;
  /// May throw: `input_error` becomes exit code 2, and any other exception 1.
  std::function<exit_code(terminal&)> body;

  /// Sets the body, and returns the arguments that it will get. They live as long as the command.
  template <class Arguments>
  Arguments& runs(exit_code (*function)(const Arguments&, terminal&)) {
    auto arguments = std::make_shared<Arguments>();
    body = [arguments, function](terminal& term) { return function(*arguments, term); };
    return *arguments;
  }
};

}  // namespace mkfan
