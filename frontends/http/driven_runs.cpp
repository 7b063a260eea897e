#include "frontends/http/driven_runs.hpp"

#include <spdlog/spdlog.h>

#include "client/inspect/summary.hpp"
#include "client/launch/run_files.hpp"
#include "frontends/wording/wording.hpp"

namespace mkfan::serving {

void driven_runs::drive(launched_run run) {
  if (!run.lock || !run.backends || store_.open(run.id).head().ended()) {
    return;
  }
  const std::lock_guard lock{mutex_};
  std::string id = run.id;
  runs_.push_back({std::move(id), std::make_unique<driver>(store_, std::move(run), on_end_)});
}

bool driven_runs::finish(driven& run) const {
  try {
    if (!run.running->has_ended()) {
      return false;
    }
    run_reader reader = store_.open(run.id);
    spdlog::info("run {}: {}", run.id, standing_of(reader, false).name());
    const written_files written = run_files{store_, reader, {}}.write();
    if (!written.output.empty()) {
      spdlog::info("wrote {}", written.output);
    }
    for (const diagnostic& each : written.findings) {
      spdlog::warn("run {}: {}", run.id, to_string(each, command_line_wording));
    }
  } catch (const std::exception& cause) {
    spdlog::error("run {}: {}", run.id, cause.what());
  }
  return true;
}

std::size_t driven_runs::reap() {
  const std::lock_guard lock{mutex_};
  runs_.remove_if([this](driven& each) { return finish(each); });
  return runs_.size();
}

void driven_runs::interrupt() {
  const std::lock_guard lock{mutex_};
  for (const driven& each : runs_) {
    each.running->interrupt();
  }
}

}  // namespace mkfan::serving
