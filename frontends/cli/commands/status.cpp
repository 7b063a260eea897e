#include <fmt/format.h>

#include "base/human.hpp"
#include "client/store/run_status.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/report.hpp"

namespace mkfan {
namespace {

struct status_arguments {
  std::string run;
  store_options store;
};

std::string status_text(const value& snapshot, palette paint) {
  const std::string& status = snapshot["status"].text();
  std::string text =
      fmt::format("{} {}: {}", paint(style::bold, snapshot["run"].text()),
                  printable_line(snapshot["machine"].text()), paint(style_of_status(status), status));
  text += snapshot["error"].truthy() ? " (" + printable_line(snapshot["error"].text()) + ")\n" : "\n";
  if (const value& progress = snapshot["progress"]; progress.truthy()) {
    text += fmt::format("  {}: {} of {}\n", printable_line(progress["state"].text()),
                        human_count(static_cast<std::uint64_t>(progress["done"].integer_or(0))),
                        human_count(static_cast<std::uint64_t>(progress["total"].integer_or(0))));
  }
  text += "  " + spending_line(snapshot) + "\n";
  for (const value& worker : snapshot["workers"].items()) {
    text += fmt::format("  {} running on {}\n", worker["running"].integer_or(0),
                        printable_line(worker["name"].text()));
  }
  for (const value& batch : snapshot["batches"].items()) {
    text += "  batch " + printable_line(batch_text(batch)) + "\n";
  }
  text += failure_lines(snapshot, paint);
  value_list remarks = snapshot["notes"].items();
  remarks.insert(remarks.end(), {snapshot["wait"]["cause"], snapshot["ask"], snapshot["hint"]});
  for (const value& remark : remarks) {
    text += remark.truthy() ? "  " + printable_line(remark.text()) + "\n" : "";
  }
  return text;
}

exit_code show_status(const status_arguments& args, terminal& term) {
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  const value snapshot = status_document(store, reader);
  term.json() ? term.print_json(snapshot) : term.out.write(status_text(snapshot, term.out.paint));
  return exit_code::done;
}

}  // namespace

command status_command() {
  command self{.name = "status", .summary = "Show how a run stands", .examples = {"mkfan status RUN"}};
  auto& args = self.runs(show_status);
  self.options.add("RUN", args.run, "The run's id").required();
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
