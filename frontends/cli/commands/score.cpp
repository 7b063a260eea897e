#include <fmt/format.h>

#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/cli/views/quality_text.hpp"

namespace mkfan {
namespace {

struct score_arguments {
  std::string run;
  score_request request;
  std::optional<double> least;
  store_options store;
};

exit_code show_score(const score_arguments& args, terminal& term) {
  const run_store store = open_store(args.store);
  run_reader reader = store.open(args.run);
  const run_score score = score_run(reader, args.request);
  print_score(score, term);
  if (!args.least || score.reaches(*args.least)) {
    return exit_code::done;
  }
  term.out.flush();
  term.report(
      {.code = "below-min",
       .message = score.accuracy() < *args.least
                      ? fmt::format("the accuracy is below --min {}", *args.least)
                      : fmt::format("the pending rows may take the accuracy below --min {}", *args.least)});
  return exit_code::failed;
}

}  // namespace

command score_command() {
  command self{
      .name = "score",
      .summary = "Compare a run's answers with a column of right ones",
      .examples = {"mkfan score RUN --gold label", "mkfan score RUN --gold label --field team --min 0.9"}};
  auto& args = self.runs(show_score);
  self.options.add("RUN", args.run, "The run's id").required();
  self.options.add("--gold COLUMN", args.request.gold, "The input's column that has the right answers")
      .required();
  self.options.add("--field KEY", args.request.field, "The field of each output to compare");
  self.options.add("--state STATE", args.request.state, "The fan-out to score, if the run has several");
  self.options.add("--min P", args.least, "Exit with 1 if the accuracy is below this share").range(0, 1);
  add_store_flags(self.options, args.store);
  return self;
}

}  // namespace mkfan
