#include <fmt/format.h>

#include "base/human.hpp"
#include "client/store/workers.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

exit_code print_workers(const store_options& options, terminal& term) {
  const std::vector<worker_status> nodes = list_workers(open_store(options));
  text_table table{{{"NAME"}, {"SLOTS", true}, {"BUSY", true}, {"DONE", true}, {"SUPERVISES"}}};
  for (const worker_status& each : nodes) {
    table.add({each.name + (each.draining ? " (draining)" : ""), human_count(each.slots),
               human_count(each.busy), human_count(each.done),
               fmt::format("{}", fmt::join(each.runs, ", "))});
  }
  term.json() ? term.print_json(workers_document(nodes)) : term.print(table);
  return exit_code::done;
}

}  // namespace

command workers_command() {
  command self{.name = "workers",
               .summary = "List a cluster's workers",
               .examples = {"mkfan workers --nats nats://queue:4222"}};
  add_cluster_flags(self.options, self.runs(print_workers));
  return self;
}

}  // namespace mkfan
