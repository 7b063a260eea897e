#include "client/inspect/progress.hpp"

#include "base/os/clock.hpp"
#include "client/inspect/run_activity.hpp"
#include "client/inspect/task_replay.hpp"
#include "runtime/interpreter/state_run.hpp"

namespace mkfan {

run_progress progress_of(run_reader& reader) {
  const absentees none;
  value_map snapshot;
  run_activity{reader.run(), !reader.head().ended(), none, clock_now()}.add_to(snapshot);
  const open_group* leading = leading_group(reader.state());
  run_progress progress{.label = leading != nullptr ? leading->header().path() : "",
                        .total = leading != nullptr ? leading->header().width() : 0,
                        .done = leading != nullptr ? leading->finished_count() : 0,
                        .failed = failures_of(reader),
                        .tokens = static_cast<std::uint64_t>(spending_of(reader).billed.tokens),
                        .cost_usd = cost_usd(reader.state())};
  if (snapshot["wait"].truthy() && !reader.head().live_status().wait().is_steady()) {
    progress.notes.push_back(snapshot["wait"]["cause"].text());
  }
  if (!snapshot["seconds_left"].is_null()) {
    progress.rate = snapshot["rate"].number_or(0);
    progress.seconds_left = snapshot["seconds_left"].number_or(0);
  }
  for (const value& note : snapshot["notes"].items()) {
    progress.notes.push_back(note.text());
  }
  return progress;
}

std::uint64_t failures_of(const run_reader& reader) {
  return reader.state().failures();
}

run_spending spending_of(const run_reader& reader) {
  const pb::Limits& caps = reader.head().limits();
  const ledger& money = reader.state().money();
  return {cost_of(money.billed()), money.unconfirmed(),
          caps.has_max_tokens() ? std::optional{caps.max_tokens()} : std::nullopt,
          caps.has_max_nano_usd() ? std::optional{caps.max_nano_usd()} : std::nullopt};
}

const frame& top_machine::of(run_reader& reader) {
  group_view root = reader.root();
  const std::pair now{root.header().id(), root.is_open() ? root.open()->ordinal(0) : UINT64_MAX};
  if (replayed_ != now) {
    frame_ = task_replay{reader.task(root, 0), reader.content()}.machine()->current();
    replayed_ = now;
  }
  return frame_;
}

std::optional<step_top_up> step_top_up_of(run_reader& reader) {
  const std::vector<frame> frames = stopped_frames(reader);
  if (frames.size() != 1) {
    return std::nullopt;
  }
  const frame& top = frames.front();
  const auto code = reader.content().load_program(reader.head().options().rules().program());
  const machine& owner = *code->find_machine(top.machine);
  const machine_state& state = *owner.find_state(top.state);
  const std::size_t width = state.fans_out() ? fan_out_width(state, top.context).value_or(0) : 0;
  return step_top_up{top.machine, top.state, top.steps, owner.budget + static_cast<std::int64_t>(width)};
}

}  // namespace mkfan
