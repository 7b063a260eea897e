#include "client/store/listing.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/report.hpp"

namespace mkfan {
namespace {

exit_code print_runs(const store_options& options, terminal& term) {
  const value_list runs = list_runs(open_store(options));
  if (term.json()) {
    term.print_json(runs);
    return exit_code::done;
  }
  text_table table{{{"RUN", false, true}, {"MACHINE"}, {"STATUS"}, {"STARTED"}, {"SO FAR"}}};
  for (const value& run : runs) {
    const std::string& status = run["status"].text();
    table.add({run["run"].text(),
               run["machine"].text(),
               {status + (run["error"].truthy() ? ": " + run["error"].text() : ""), style_of_status(status)},
               run["created"].text(),
               run["usage"].truthy() ? spending_line(run) : ""});
  }
  term.print(table);
  return exit_code::done;
}

}  // namespace

command runs_command() {
  command self{.name = "runs", .summary = "List the runs, the newest first", .examples = {"mkfan runs"}};
  add_store_flags(self.options, self.runs(print_runs));
  return self;
}

}  // namespace mkfan
