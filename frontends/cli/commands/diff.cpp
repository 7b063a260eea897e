#include <fmt/format.h>

#include "base/human.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/cli/views/quality_text.hpp"

namespace mkfan {
namespace {

struct diff_arguments {
  diff_request request;
  store_options store;
};

exit_code show_diff(const diff_arguments& args, terminal& term) {
  const run_diff diff = diff_runs(open_store(args.store), args.request);
  print_diff(diff, term);
  if (!args.request.output.empty()) {
    term.out.flush();
    term.err.write(
        fmt::format("wrote {} to {}\n", counted(diff.changed, "row"), printable_line(args.request.output)));
  }
  return exit_code::done;
}

}  // namespace

command diff_command() {
  command self{
      .name = "diff",
      .summary = "Show which answers differ between two runs",
      .examples = {"mkfan diff before after", "mkfan diff before after --key id --output flips.csv"}};
  auto& args = self.runs(show_diff);
  self.options.add("A", args.request.a, "One run's id").required();
  self.options.add("B", args.request.b, "The other's").required();
  self.options.add("--key COLUMN", args.request.key,
                   "Pair rows by this column, and not by their place in the input");
  self.options.add("--field KEY", args.request.field, "Compare only this field of the outputs");
  self.options.add("--state STATE", args.request.state, "The fan-out to compare, if the runs have several");
  self.options
      .add("--output PATH", args.request.output, "Write the changed rows, as .jsonl, .csv, .xlsx or .parquet")
      .file();
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
