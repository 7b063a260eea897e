#include "client/inspect/row_models.hpp"

#include "wire/journal/tally.hpp"

namespace mkfan {

void add_models_of(pb::Tally& sum, run_reader& reader, group_view& group, std::uint64_t index,
                   const pb::Row& row) {
  const bool had_reply =
      row.outcome().input_tokens() + row.outcome().output_tokens() > 0 || row.below().cache_hits() > 0;
  if (!row.below().models().empty() || !had_reply) {
    add_models(sum, row.below());
    return;
  }
  const task_record task = reader.task(group, index);
  for (const pb::Answer& answer : task.past.history().answers()) {
    add_model(sum, answer.call());
  }
  for (group_view& child : reader.children(task)) {
    for (std::uint64_t at = 0; at < child.header().width(); ++at) {
      if (const std::optional<pb::Row> below = child.row(at)) {
        add_models_of(sum, reader, child, at, *below);
      }
    }
  }
}

}  // namespace mkfan
