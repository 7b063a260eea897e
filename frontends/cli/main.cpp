#include "frontends/cli/command_line/program.hpp"
#include "frontends/cli/commands/commands.hpp"

int main(int argc, char** argv) {
  return static_cast<int>(mkfan::run_program(mkfan::all_commands(), {argv + 1, argv + argc}));
}
