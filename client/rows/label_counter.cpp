#include "client/rows/label_counter.hpp"

#include "base/os/clock.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds time_to_count{300};

}  // namespace

value_map label_counter::count(row_table& table) {
  const std::shared_ptr<counted_table> own = tables_.at(table.identity());
  // The time in the queue counts, so that viewers of a long table do not pile up.
  const instant deadline = clock_now() + time_to_count;
  const std::lock_guard lock{own->mutex};
  own->is_counted.resize(table.size());
  const std::vector wanted{row_status::ok};
  std::uint64_t index = 0;
  for (bool is_late = false; index < table.size() && !is_late; ++index) {
    if (own->is_counted[index]) {
      continue;
    }
    if (const std::optional<row_range> passed = table.without(wanted, index)) {
      index = passed->end - 1;
      continue;
    }
    const row_status status = table.status(index);
    if (status == row_status::ok) {
      table.visit(index, [&](const output_row& row) { own->tally.add(row.output); });
      is_late = clock_now() > deadline;
    }
    own->is_counted[index] = status == row_status::ok || status == row_status::failed;
  }
  value_map document = own->tally.document();
  document.set("complete", index == table.size());
  return document;
}

}  // namespace mkfan
