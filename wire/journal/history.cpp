#include "wire/journal/history.hpp"

#include "wire/codec/tasks.hpp"

namespace mkfan {

task restore_task(std::shared_ptr<const plan> shared, std::uint64_t index, value item,
                  const pb::History& history) {
  task restored{std::move(shared), index, std::move(item), decode_amendments(history)};
  for (const pb::Answer& answer : history.answers()) {
    restored.give(decode_answer(answer));
  }
  return restored;
}

void keep_answers(pb::History& history, std::size_t count) {
  const auto kept = static_cast<int>(count);
  history.mutable_answers()->DeleteSubrange(kept, history.answers_size() - kept);
}

}  // namespace mkfan
