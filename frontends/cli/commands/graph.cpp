#include "runtime/machine/graph.hpp"

#include "client/project/machines.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

struct graph_arguments {
  std::string machine;
  std::string syntax = "mermaid";
};

/// Prints the diagram itself in a pipe too, since the next program there is the one that draws it.
exit_code print_graph(const graph_arguments& args, terminal& term) {
  const machine subject = build_machine(load_machines(args.machine, false).files.front().document);
  term.out.write(printable(args.syntax == "dot" ? to_dot(subject) : to_mermaid(subject)));
  return exit_code::done;
}

}  // namespace

command graph_command() {
  command self{.name = "graph",
               .summary = "Print a machine as a Mermaid or Graphviz diagram",
               .examples = {"mkfan graph std_refine",
                            "mkfan graph machines/hello.mkl --as dot | dot -Tsvg > hello.svg"}};
  auto& args = self.runs(print_graph);
  self.options.add("MACHINE", args.machine, "A .mkl file or a machine's name").required().file();
  self.options.add("--as SYNTAX", args.syntax, "The diagram's syntax").choices({"mermaid", "dot"});
  return self;
}

}  // namespace mkfan
