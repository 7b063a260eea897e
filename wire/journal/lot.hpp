#pragma once

#include <vector>

#include "runtime/schedule/cost.hpp"
#include "wire/codec/values.hpp"
#include "wire/journal/task_key.hpp"

/// A lot is tasks that are parked together: a blob with their pasts, and a header that sums them up.
namespace mkfan {

/// Consecutive tasks of one group.
struct task_range {
  std::uint64_t group = 0;
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// The header of `content`, which goes to `blobs`. It has no id and no target.
[[nodiscard]] pb::Lot make_lot(const pb::LotContent& content, blob_set& blobs);
/// Its tasks, and the rows of those that are packs. @throws malformed
[[nodiscard]] std::vector<task_range> ranges_of(const pb::Lot& lot);
[[nodiscard]] bool holds(const pb::Lot& lot, task_key task);

[[nodiscard]] inline task_key key_of(const pb::ParkedTask& task) {
  return {task.group(), task.past().index()};
}

/// Whether it says nothing but the index, and so need not be kept.
[[nodiscard]] bool is_blank(const pb::Started& past);

void add_quote(pb::Quote& sum, const pb::Quote& more);
[[nodiscard]] cost cost_of(const pb::Quote& quote);

}  // namespace mkfan
