#include "frontends/cli/commands/commands.hpp"

namespace mkfan {

// Each is defined in the file of its name, or beside the command that it is a variant of.
command estimate_command();
command run_command();
command submit_command();
command resume_command();
command retry_command();
command review_command();
command result_command();
command rows_command();
command status_command();
command watch_command();
command trace_command();
command score_command();
command diff_command();
command runs_command();
command pause_command();
command cancel_command();
command tune_command();
command rm_command();
command worker_command();
command workers_command();
command serve_command();
command init_command();
command check_command();
command lint_command();
command test_command();
command graph_command();
command columns_command();
command machines_command();
command conformance_command();
command doctor_command();
command console_command();
command mcp_command();
command generate_command();

std::vector<command> all_commands() {
  std::vector<command> commands;
  commands.push_back(estimate_command());
  commands.push_back(run_command());
  commands.push_back(submit_command());
  commands.push_back(resume_command());
  commands.push_back(retry_command());
  commands.push_back(review_command());
  commands.push_back(result_command());
  commands.push_back(rows_command());
  commands.push_back(status_command());
  commands.push_back(watch_command());
  commands.push_back(trace_command());
  commands.push_back(score_command());
  commands.push_back(diff_command());
  commands.push_back(runs_command());
  commands.push_back(pause_command());
  commands.push_back(cancel_command());
  commands.push_back(tune_command());
  commands.push_back(rm_command());
  commands.push_back(worker_command());
  commands.push_back(workers_command());
  commands.push_back(serve_command());
  commands.push_back(init_command());
  commands.push_back(check_command());
  commands.push_back(lint_command());
  commands.push_back(test_command());
  commands.push_back(graph_command());
  commands.push_back(columns_command());
  commands.push_back(machines_command());
  commands.push_back(conformance_command());
  commands.push_back(doctor_command());
  commands.push_back(console_command());
  commands.push_back(mcp_command());
  commands.push_back(generate_command());
  return commands;
}

}  // namespace mkfan
