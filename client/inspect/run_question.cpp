#include "client/inspect/run_question.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "client/inspect/abridged.hpp"
#include "client/inspect/task_replay.hpp"

namespace mkfan {

std::optional<run_question> question_of(const run_reader& reader) {
  const pb::Head& head = reader.head();
  const pb::Outcome& ended = head.root().first_failure().outcome();
  if (!ended.has_reply_to()) {
    return std::nullopt;
  }
  // Each answer starts a new top group.
  return run_question{{ended.has_ask() ? std::optional{ended.ask()} : std::nullopt, ended.reply_to()},
                      question_id_of(checksum(std::to_string(head.root().id()), head.manifest().uid()))};
}

value_map subject_of_question(run_reader& reader) {
  const std::vector<frame> frames = stopped_frames(reader);
  if (frames.empty() || frames.back().trace.empty()) {
    return {{"state", value{}}, {"output", value{}}};
  }
  const frame& asking = frames.back();
  const value& step = asking.trace.back();
  // The step has the output only as text. A corrected machine may no longer have the state.
  const auto code = reader.content().load_program(reader.head().options().rules().program());
  const machine* owner = code->find_machine(asking.machine);
  const machine_state* state = owner != nullptr ? owner->find_state(step["state"].text()) : nullptr;
  const value output =
      state != nullptr && !state->accumulate ? asking.context[state->output] : step["output"];
  value_map subject{{"state", step["state"]}, {"output", abridged(output, reader.content())}};
  if (const value& item = asking.context["item"]; !item.is_null()) {
    subject.set("item", abridged(item, reader.content()));
  }
  return subject;
}

std::string question_id_of(std::uint64_t hash) {
  return fmt::format("q{:012x}", hash >> 16U);
}

}  // namespace mkfan
