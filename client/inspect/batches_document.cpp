#include "client/inspect/batches_document.hpp"

#include <algorithm>

#include "client/inspect/summary.hpp"
#include "client/inspect/task_fields.hpp"

namespace mkfan {
namespace {

const char* status_name(pb::Batch::Stage stage) {
  return stage == pb::Batch::CREATING     ? "creating"
         : stage == pb::Batch::OPEN       ? "open"
         : stage == pb::Batch::CANCELLING ? "cancelling"
                                          : "lost";
}

}  // namespace

void add_batches(value_map& document, const batch_state& state) {
  value_list open;
  for (const auto& [token, batch] : state.batches()) {
    if (is_open(batch) || batch.stage() == pb::Batch::LOST) {
      open.emplace_back(value_map{{"id", unless_empty(batch.id())},
                                  {"provider", batch.target().provider()},
                                  {"model", batch.target().model()},
                                  {"status", status_name(batch.stage())},
                                  {"lines", batch.quote().calls()},
                                  {"finished", batch.finished()},
                                  {"created", iso_time(batch.created_ms())}});
    }
  }
  std::ranges::stable_sort(open, {}, [](const value& each) { return each["created"].text(); });
  std::uint64_t parked = 0;
  for (const auto& [id, lot] : state.lots()) {
    parked += lot.quote().calls();
  }
  document.set("batches", std::move(open));
  document.set("parked", parked);
}

}  // namespace mkfan
