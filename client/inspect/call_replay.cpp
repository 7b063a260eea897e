#include "client/inspect/call_replay.hpp"

#include "client/inspect/task_replay.hpp"

namespace mkfan {

replayed_calls replay_calls(run_reader& reader, const task_record& record,
                            const std::function<void(const call_request&, const pb::Call&)>& see) {
  pb::History history = record.past.history();
  if (const open_group* awaited = reader.state().find(record.past.child());
      awaited != nullptr && awaited->header().kind() == pb::FOLD) {
    // A failed level stops the machine where it stands, without cutting the list.
    pb::Group& level = *history.add_answers()->mutable_group();
    level.set_edition(awaited->header().edition());
    level.mutable_first_failure();
  }
  const auto show = [&](const call_request& asked, int position) {
    if (see) {
      see(asked, record.past.history().answers(position).call());
    }
  };
  const task_replay replayed{record, record.shared, history, reader.content(), show};
  replayed_calls found;
  for (const auto& [asked, position] : replayed.calls()) {
    found.calls.push_back({asked, &record.past.history().answers(position).call()});
  }
  if (record.row) {
    return found;
  }
  if (const auto* next = std::get_if<call_request>(&replayed.next())) {
    found.next = *next;
  }
  if (const machine_run* running = replayed.machine()) {
    found.standing = running->current();
  }
  return found;
}

const std::string& program_of(const task_record& record) {
  const auto& changes = record.past.history().amendments();
  return changes.empty() ? record.shared->rules.program : changes.rbegin()->rules().program();
}

pb::Program stored_program(content_reader& content, const std::string& hash) {
  pb::Payload stored;
  stored.set_hash(hash);
  return parse<pb::Program>(content.load_bytes(stored));
}

}  // namespace mkfan
