#include "base/diagnostic.hpp"
#include "base/human.hpp"
#include "base/os/clock.hpp"
#include "client/launch/stored_options.hpp"
#include "client/store/removal.hpp"
#include "client/store/listing.hpp"
#include "frontends/cli/command_line/command.hpp"

namespace mkfan {
namespace {

struct rm_arguments {
  std::vector<std::string> runs;
  std::optional<duration> older_than;
  bool cache = false;
  bool force = false;
  store_options store;
};

duration read_age(const option& self, const std::string& text) {
  static const std::map<char, double> unit_seconds{
      {'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86'400}, {'w', 604'800}};
  const auto unit = unit_seconds.find(text.empty() ? ' ' : text.back());
  if (unit == unit_seconds.end() && text != "0") {
    self.refuse(text, "an age with a unit, such as 90m, 12h or 30d");
  }
  return text == "0" ? duration{0}
                     : from_seconds(self.read_number(text.substr(0, text.size() - 1)) * unit->second);
}

struct removal_report {
  value_map document;
  std::string text;
};

void remove_replies(key_value& keys, duration older_than, removal_report& report) {
  if (older_than == duration{0}) {
    keys.erase_under("cache");
    report.text += " and the cache";
    return;
  }
  const auto [removed, undated] = prune_cache(keys, to_ms(clock_now() - older_than));
  report.document.set("cache", value_map{{"removed", removed}, {"undated", undated}});
  report.text += " and " + counted(removed, "cached reply", "cached replies");
  if (undated > 0) {
    report.text += "; kept " + human_count(undated) + " of unknown age, which only --cache alone removes";
  }
}

exit_code remove_runs(const rm_arguments& args, terminal& term) {
  if (args.runs.empty() && !args.older_than && !args.cache) {
    throw input_error{{.code = "bad-usage",
                       .message = "nothing to remove",
                       .remedy = "name a run, or give --older-than or --cache"}};
  }
  const run_store store = open_store(args.store);
  const std::vector<std::string> known = store.ids();
  for (const std::string& run : args.runs) {
    if (std::find(known.begin(), known.end(), run) == known.end()) {
      static_cast<void>(store.open(run));  // Refuses it, with the nearest name.
    }
  }
  std::set<std::string> doomed{args.runs.begin(), args.runs.end()};
  if (args.older_than) {
    const std::vector<std::string> old = runs_idle_for(store, *args.older_than);
    doomed.insert(old.begin(), old.end());
  }
  for (const std::string& run : doomed) {
    const bool is_forced = args.force && std::ranges::count(args.runs, run) != 0;
    is_forced ? store.discard(run) : store.remove(run);
  }
  removal_report report{{{"removed", value_list{doomed.begin(), doomed.end()}}},
                        "removed " + counted(doomed.size(), "run")};
  if (args.cache) {
    remove_replies(*store.ports().keys, args.older_than.value_or(duration{0}), report);
  }
  term.json() ? term.print_json(report.document) : term.out.write(report.text + "\n");
  return exit_code::done;
}

}  // namespace

command rm_command() {
  command self{.name = "rm",
               .summary = "Delete stored runs",
               .examples = {"mkfan rm RUN", "mkfan rm --older-than 30d --cache"}};
  auto& args = self.runs(remove_runs);
  self.options.add("RUN", args.runs, "The runs' ids");
  self.options
      .add_custom(
          "--older-than AGE", "Every run that is not live and has not changed for this long: 90m, 12h, 30d",
          [&args](const option& flag, const std::string& text) { args.older_than = read_age(flag, text); })
      .range(0, 1e6);
  self.options.add("--cache", args.cache,
                   "Empty the reply cache; with --older-than, only of replies that old");
  self.options.add("--force", args.force,
                   "Remove a named run even if it is live, with all that it has bought");
  add_store_options(self.options, args.store);
  return self;
}

}  // namespace mkfan
