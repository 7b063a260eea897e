#include "base/text.hpp"
#include "client/rows/row_filter.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/report.hpp"

namespace mkfan {
namespace {

struct rows_arguments {
  std::string run;
  run_options files;
  std::vector<std::string> statuses;
  store_options store;
};

exit_code export_rows(const rows_arguments& args, terminal& term) {
  if (args.files.output.empty()) {
    throw input_error{{.code = "bad-usage", .message = "no file was named", .remedy = "add --output PATH"}};
  }
  std::vector<row_status> selected;
  std::ranges::transform(args.statuses, std::back_inserter(selected), row_status_named);
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  const run_files files{store, reader, args.files, earlier_paths::ignore};
  files.check_writable();
  files.check();
  const written_files written = files.write_output(selected);
  if (!explain_files(written, term) || written.output.empty()) {
    return exit_code::failed;
  }
  if (term.json()) {
    term.print_json(value_map{
        {"run", args.run}, {"output", to_valid_utf8(written.output)}, {"rows", written.contents.rows}});
  }
  return exit_code::done;
}

}  // namespace

command rows_command() {
  command self{.name = "rows",
               .summary = "Write a run's rows as they stand, also while it is live",
               .examples = {"mkfan rows RUN --output so-far.xlsx",
                            "mkfan rows RUN --status failed --output failed.csv"}};
  auto& args = self.runs(export_rows);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--status WHICH", args.statuses, "Only such rows; repeat it for more")
      .choices({"ok", "failed", "waiting", "pending"});
  add_run_flags(self.options, args.files, {option_group::output});
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
