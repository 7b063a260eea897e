#include "base/diagnostic.hpp"
#include "base/human.hpp"
#include "base/number_text.hpp"
#include "client/store/removal.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

struct rm_arguments : removal_request {
  store_options store;
};

duration read_age(const option& self, const std::string& text) {
  const auto age = parse_duration(text);
  if (!age) {
    self.refuse(text, age.error());
  }
  return *age;
}

exit_code remove_runs(const rm_arguments& args, terminal& term) {
  if (args.runs.empty() && !args.older_than && !args.cache) {
    throw input_error{{.code = "bad-usage",
                       .message = "nothing to remove",
                       .remedy = "name a run, or give --older-than or --cache"}};
  }
  const auto [runs, replies] = remove_stored(open_store(args.store), args);
  value_map document{{"removed", value_list{runs.begin(), runs.end()}}};
  std::string text = "removed " + counted(runs.size(), "run");
  if (replies) {
    document.set("cache", value_map{{"removed", replies->removed}, {"undated", replies->undated}});
    text += " and " + counted(replies->removed, "cached reply", "cached replies");
  } else if (args.cache) {
    text += " and the cache";
  }
  if (replies && replies->undated > 0) {
    text += "; kept " + human_count(replies->undated) + " of unknown age, which only --cache alone removes";
  }
  term.json() ? term.print_json(document) : term.out.write(text + "\n");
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
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
