#include "client/rewind/spare_collector.hpp"

#include <algorithm>

#include "client/inspect/task_replay.hpp"
#include "client/rewind/sound_answers.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

/// The task's answers, with the identities that format 1 did not store.
pb::History identified(const task_record& record, content_reader& content) {
  pb::History history = record.past.history();
  if (std::none_of(history.answers().begin(), history.answers().end(),
                   [](const pb::Answer& each) { return each.has_call() && !each.call().has_request(); })) {
    return history;
  }
  const task_replay replayed{record, content};
  for (const auto& [asked, position] : replayed.calls()) {
    encode_request_id(asked.id, *history.mutable_answers(position)->mutable_call()->mutable_request());
  }
  return history;
}

bool is_reply_of_model_or_person(const pb::Call& call) {
  return call.has_request() &&
         (call.request().kind() == pb::RequestId::PRODUCE || call.request().kind() == pb::RequestId::JUDGE ||
          call.request().kind() == pb::RequestId::PERSON);
}

}  // namespace

void spare_collector::collect(const task_record& record, bool is_branch, int first, pb::Started& redo) {
  std::size_t sound = std::numeric_limits<std::size_t>::max();
  if (const pb::Outcome* ended = record.row ? &record.row->outcome() : nullptr;
      ended != nullptr && ended->status() != pb::DONE &&
      (!is_branch || selector_.is_chosen(ended->error()))) {
    const std::optional<std::size_t> before_fault = sound_answers(record, rules_, reader_.content());
    if (!before_fault && is_branch) {
      return;  // Its replies made it fail.
    }
    sound = before_fault.value_or(sound);
  }
  pb::History history = identified(record, reader_.content());
  for (int position = first; position < history.answers_size(); ++position) {
    pb::Answer& answer = *history.mutable_answers(position);
    if (answer.has_group()) {
      *redo.add_later() = reopening_of({answer.group(), reader_.content()});
    } else if (static_cast<std::size_t>(position) < sound && is_reply_of_model_or_person(answer.call())) {
      pb::Call& spare = *redo.add_spares() = std::move(*answer.mutable_call());
      // It is read strictly, and keeps the wording that it was bought with.
      spare.set_edition(std::max(spare.edition(), static_cast<std::uint32_t>(edition::strict)));
    }
  }
  if (const open_group* open = reader_.state().find(record.past.child())) {
    *redo.add_later() = reopening_of({*open, reader_.content()});
  }
}

pb::Reopening spare_collector::reopening_of(group_view group) {
  const pb::Group& header = group.header();
  chunk_writer seeds{writer_.blobs()};
  for (std::uint64_t index = 0; index < header.width(); ++index) {
    const task_record record = reader_.task(group, index);
    pb::Started redo;
    collect(record, works_on_rows(header), 0, redo);
    carry_spares(record.past, redo);
    if (record.row && is_failure(header, record.row->outcome()) &&
        selector_.is_chosen(record.row->outcome().error())) {
      ++redone_;
    }
    pb::Seed seed;
    if (!redo.spares().empty() || !redo.later().empty()) {
      redo.set_index(index);
      *seed.mutable_redo() = std::move(redo);
    }
    seeds.add(seed.SerializeAsString());
    writer_.flush();
  }
  pb::Reopening again;
  again.set_label(header.label());
  again.set_width(header.width());
  *again.mutable_items() = header.items();
  *again.mutable_seeds() = std::move(seeds).finish();
  writer_.flush();
  return again;
}

void carry_spares(const pb::Started& past, pb::Started& redo) {
  redo.mutable_spares()->MergeFrom(past.spares());
  redo.mutable_later()->MergeFrom(past.later());
}

}  // namespace mkfan
