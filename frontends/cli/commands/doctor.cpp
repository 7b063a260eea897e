#include <algorithm>

#include "base/text.hpp"
#include "client/doctor/checkup.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

table_cell status_cell(health status) {
  if (status == health::ok) {
    return {"ok", style::green};
  }
  return status == health::warning ? table_cell{"warning", style::yellow} : table_cell{"error", style::red};
}

exit_code run_doctor(const checkup_options& options, terminal& term) {
  const checkup found = examine(options);
  const auto count = [&](health status) {
    return std::ranges::count(found.items, status, &checkup_item::status);
  };
  envelope report{.command = "doctor",
                  .ok = count(health::error) == 0,
                  .diagnostics = found.diagnostics,
                  .summary = {{"errors", count(health::error)}, {"warnings", count(health::warning)}}};
  text_table table{
      {{.heading = "STATUS", .keep_whole = true}, {.heading = "CHECK", .keep_whole = true}, {"DETAIL"}}};
  for (const checkup_item& item : found.items) {
    const table_cell status = status_cell(item.status);
    report.items.emplace_back(value_map{
        {"name", to_valid_utf8(item.name)}, {"status", status.text}, {"detail", to_valid_utf8(item.detail)}});
    table.add({status, item.name, item.detail});
  }
  if (!term.json()) {
    term.out.write(table.render(0, term.out.paint));  // Uncut, because the details are paths.
  }
  term.print(report);
  return report.ok ? exit_code::done : exit_code::failed;
}

}  // namespace

command doctor_command() {
  command self{.name = "doctor",
               .summary = "Check the config, keys, machines, tools and store",
               .examples = {"mkfan doctor", "mkfan doctor --provider openai --call",
                            "mkfan doctor --nats nats://queue:4222"}};
  auto& args = self.runs(run_doctor);
  self.options.add("--config FILE", args.config, "The runtime.yaml to check, instead of the first one found")
      .file();
  self.options.add("--provider NAME", args.provider,
                   "The provider that must work, instead of the active one");
  self.options.add("--call", args.call_models, "Make one short, billed call to each model of that provider");
  self.options.add("--workspace DIR", args.grants.workspace, "The folder of the file tools").folder();
  self.options.add("--allow-write", args.grants.allow_write, "Check as for a run that may write files");
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
