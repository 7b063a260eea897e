#include "client/project/machines.hpp"

#include <fmt/format.h>

#include "base/files/files.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

struct machines_arguments {
  std::string folder = ".";
};

text_table machines_table(const value_list& described) {
  text_table table{{{.heading = "NAME", .keep_whole = true},
                    {"SOURCE"},
                    {"STATES", true},
                    {"BUDGET", true},
                    {"RESULT"},
                    {"CONTEXT"}}};
  for (const value& each : described) {
    table.add({each["name"].text(), each["source"].text(), std::to_string(each["states"].items().size()),
               std::to_string(each["budget"].integer_or(0)), each["result"].text(),
               fmt::to_string(fmt::join(each["context"].entries().keys(), ", "))});
  }
  return table;
}

exit_code print_machines(const machines_arguments& args, terminal& term) {
  if (!is_folder(args.folder)) {
    throw input_error{diagnostic{.code = "not-a-folder",
                                 .where = {args.folder},
                                 .message = "there is no such folder",
                                 .remedy = "give --dir a project's folder"}};
  }
  const machine_listing listing = list_machines(args.folder);
  for (const diagnostic& warning : listing.warnings) {
    term.report(warning);
  }
  value_list described;
  for (const machine_file& file : listing.files) {
    described.push_back(describe(file));
  }
  if (term.json()) {
    term.print_json(described);
  } else {
    term.print(machines_table(described));
  }
  return exit_code::done;
}

}  // namespace

command machines_command() {
  command self{.name = "machines",
               .summary = "List the machines that can be run by name",
               .examples = {"mkfan machines", "mkfan machines --dir ../support | jq -r '.[].name'"}};
  auto& args = self.runs(print_machines);
  self.options.add("--dir FOLDER", args.folder, "The project whose machines are listed too").folder();
  return self;
}

}  // namespace mkfan
