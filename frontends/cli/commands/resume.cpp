#include <filesystem>

#include "client/launch/checkpoint.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/run_flags.hpp"
#include "frontends/cli/flags/store_flags.hpp"
#include "frontends/terminal/follow_run.hpp"

namespace mkfan {
namespace {

struct resume_arguments : resume_request {
  store_options store;
};

exit_code go_on(const resume_arguments& request, terminal& term) {
  const run_store store = open_store(request.store);
  const bool is_checkpoint = !request.redo_failures &&
                             (!is_plain_name(request.run) || std::filesystem::is_regular_file(request.run)) &&
                             !store.find(request.run);
  launched_run run = is_checkpoint ? resume_checkpoint(request, store, warnings_on(term))
                                   : resume_run(request, store, warnings_on(term));
  return follow_run(store, std::move(run), request.options, earlier_paths::keep, term);
}

void declare(command& self, resume_arguments& request, const char* force_help) {
  self.options.add("--machine PATH", request.machine, "A corrected machine, for all that is still to run")
      .file();
  self.options.add("--force", request.force, force_help);
  add_run_flags(self.options, request.options);
  add_run_flags(self.options, request.options, {option_group::output, option_group::report});
  add_store_flags(self.options, request.store);
}

}  // namespace

command resume_command() {
  command self{
      .name = "resume",
      .summary = "Go on with a stopped run, paying only for what is left",
      .examples = {"mkfan resume RUN --max-cost 40", "mkfan resume checkpoint.json --set human.reply=yes"}};
  auto& request = self.runs(go_on);
  self.options.add("RUN", request.run, "A run's id, or a checkpoint file").required().file();
  declare(self, request,
          "Accept a changed machine, a question left unanswered, or a tool that may run twice");
  return self;
}

command retry_command() {
  command self{.name = "retry",
               .summary = "Redo a run's failed branches, and whatever depends on them",
               .examples = {"mkfan retry RUN --output labels.csv",
                            "mkfan retry RUN --only refusal --machine fixed.mkl"}};
  auto& request = self.runs(go_on);
  request.redo_failures = true;
  self.options.add("RUN", request.run, "The run's id").required();
  self.options.add("--only CAUSE", request.only.text, "Redo only the failures whose error has this text");
  declare(self, request, "Run a later tool again even if it has an effect");
  return self;
}

}  // namespace mkfan
