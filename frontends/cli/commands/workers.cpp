#include <fmt/format.h>

#include "base/human.hpp"
#include "client/launch/stored_options.hpp"
#include "client/store/listing.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

exit_code print_workers(const store_options& options, terminal& term) {
  const std::vector<pb::Presence> nodes = open_store(options).workers();
  value_list described;
  text_table table{{{"NAME"}, {"SLOTS", true}, {"BUSY", true}, {"DONE", true}, {"SUPERVISES"}}};
  for (const pb::Presence& each : nodes) {
    described.push_back(describe(each));
    table.add({each.name() + (each.draining() ? " (draining)" : ""), human_count(each.slots()),
               human_count(each.busy()), human_count(each.done()),
               fmt::format("{}", fmt::join(each.runs(), ", "))});
  }
  term.json() ? term.print_json(described) : term.print(table);
  return exit_code::done;
}

}  // namespace

command workers_command() {
  command self{.name = "workers",
               .summary = "List a cluster's workers",
               .examples = {"mkfan workers --nats nats://queue:4222"}};
  add_cluster_options(self.options, self.runs(print_workers));
  return self;
}

}  // namespace mkfan
