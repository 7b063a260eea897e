#include "frontends/cli/command_line/completions.hpp"
#include "frontends/cli/command_line/manual.hpp"
#include "frontends/cli/command_line/program.hpp"
#include "frontends/cli/commands/commands.hpp"
#include "frontends/cli/flags/python_keywords.hpp"

namespace mkfan {
namespace {

exit_code generate(const std::string& kind, terminal& term) {
  if (kind == "python") {
    term.out.write(python_keywords());
    return exit_code::done;
  }
  const auto write = kind == "man"    ? man_page
                     : kind == "bash" ? bash_completions
                     : kind == "zsh"  ? zsh_completions
                                      : fish_completions;
  global_arguments defaults;
  term.out.write(write(all_commands(), global_options(defaults)));
  return exit_code::done;
}

}  // namespace

command generate_command() {
  command self{.name = "generate",
               .summary = "Print the man page, completions for a shell, or the Python keywords",
               .examples = {"source <(mkfan generate bash)", "mkfan generate man | man -l -"}};
  self.options.add("KIND", self.runs(generate), "What to print")
      .choices({"man", "bash", "zsh", "fish", "python"})
      .required();
  return self;
}

}  // namespace mkfan
