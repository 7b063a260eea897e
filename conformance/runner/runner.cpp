#include "conformance/runner/runner.hpp"

#include <future>

#include "actors/node/node.hpp"
#include "base/os/clock.hpp"
#include "base/os/host_name.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/launch/followed_run.hpp"
#include "client/launch/steer.hpp"
#include "client/store/start.hpp"
#include "conformance/oracle/scripted_backends.hpp"
#include "wire/local/local.hpp"

namespace mkfan {
namespace {

/// No case takes a second. One whose script's answer was lost on the way would wait for ever.
constexpr duration longest_case = std::chrono::minutes{1};
/// A case can end before anyone listens for the news, and then only the journal tells.
constexpr duration look_interval = std::chrono::milliseconds{250};

run_store own_store(std::optional<temporary_folder>& folder) {
  const std::string& path = folder.emplace().path();
  return {open_local(path), path};
}

pb::Program stored_program(const scripted_case& scripted) {
  pb::Program code;
  for (const auto& [name, document] : scripted.machines) {
    pb::Program::Machine& each = *code.add_machines();
    each.set_name(name);
    each.set_document(encode_value(document));
  }
  const key_set read_only = program_of(scripted).read_only_tools;
  code.mutable_read_only_tools()->Assign(read_only.begin(), read_only.end());
  return code;
}

}  // namespace

case_runner::case_runner(std::optional<run_store> cluster)
    : store_{cluster ? *std::move(cluster) : own_store(folder_)} {
  if (!store_.is_cluster()) {
    node_ = std::make_unique<node>(store_.ports(), with_scripted_runs(nullptr, store_.ports().messages),
                                   node_settings{host_name(), 1, longest_case});
  } else if (store_.workers().empty()) {
    throw input_error{{.code = "no-worker",
                       .message = "the cluster has no worker to run the cases",
                       .remedy = advise("start-worker")}};
  }
}

case_runner::~case_runner() = default;

/// Interpreters of language 0.4 differ on whether a rejected reply takes a step, so a case may expect either.
std::vector<mismatch> case_runner::run(const scripted_case& scripted) {
  plan top = plan_of(scripted);
  std::vector<mismatch> differences = run(scripted, top);
  top.rules.free_rejections = true;
  return differences.empty() || !run(scripted, top).empty() ? differences : std::vector<mismatch>{};
}

std::vector<mismatch> case_runner::run(const scripted_case& scripted, const plan& top) {
  const std::string id = "case-" + new_run_id();
  const script_server script{store_.ports().messages, scripted.script};
  run_setup setup{.top = top};
  setup.top.rules.program = content_writer{store_.ports().blobs, id}.store(stored_program(scripted));
  setup.terms.mutable_needs()->set_oracle(script.name());
  // A script's sequences are taken in the order of the branches.
  setup.terms.mutable_limits()->set_concurrency(1);
  start_run(store_, id, std::move(setup));
  wait_for(id);

  run_reader reader = store_.open(id);
  group_view root = reader.root();
  const task_replay replayed{reader.task(root, 0), reader.content()};
  std::vector<mismatch> differences =
      match(scripted, outcome_of(reader), replayed.machine()->current().context, reader.content());
  store_.remove(id);
  return differences;
}

void case_runner::wait_for(const std::string& run) {
  if (!node_) {
    followed_run waiting{store_, {run}};
    for (const instant deadline = clock_now() + longest_case; !waiting.has_ended(look_interval);) {
      if (clock_now() >= deadline) {
        cancel_run(store_, run);
        throw store_error{"the cluster did not finish the run " + run};
      }
    }
    return;
  }
  const auto ended = std::make_shared<std::promise<std::string>>();
  node_->supervise(run, [ended](const std::string& trouble) { ended->set_value(trouble); });
  if (const std::string trouble = ended->get_future().get(); !trouble.empty()) {
    throw store_error{trouble};
  }
}

}  // namespace mkfan
