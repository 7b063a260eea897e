#include "client/rows/label_counter.hpp"

#include "base/os/clock.hpp"

namespace mkfan {
namespace {

constexpr std::size_t tables_kept = 16;
constexpr std::chrono::milliseconds time_to_count{300};

}  // namespace

std::shared_ptr<label_counter::counted_table> label_counter::known(const row_table& table) {
  const std::string identity = table.identity();
  const std::lock_guard lock{mutex_};
  const auto found =
      std::ranges::find_if(tables_, [&](const auto& each) { return each->identity == identity; });
  if (found != tables_.end()) {
    tables_.splice(tables_.begin(), tables_, found);
  } else {
    tables_.emplace_front(std::make_shared<counted_table>())->identity = identity;
    tables_.resize(std::min(tables_.size(), tables_kept));
  }
  return tables_.front();
}

value_map label_counter::count(row_table& table) {
  const std::shared_ptr<counted_table> own = known(table);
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
