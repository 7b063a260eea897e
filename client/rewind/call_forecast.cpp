#include "client/rewind/call_forecast.hpp"

#include <algorithm>

namespace mkfan {

std::uint64_t usual_calls(run_reader& reader, group_view& group) {
  constexpr std::uint64_t most_looked_at = 1000;
  for (std::uint64_t index = 0; index < std::min(group.header().width(), most_looked_at); ++index) {
    if (const std::optional<pb::Row> row = group.row(index); !row || row->outcome().status() != pb::DONE) {
      continue;
    }
    const task_record record = reader.task(group, index);
    auto calls = static_cast<std::uint64_t>(
        std::ranges::count_if(record.past.history().answers(),
                              [](const pb::Answer& each) { return !each.call().model().empty(); }));
    for (group_view& below : reader.children(record)) {
      calls += below.header().width() * usual_calls(reader, below);
    }
    return std::max<std::uint64_t>(1, calls);
  }
  return 1;
}

}  // namespace mkfan
