#pragma once

#include "runtime/interpreter/requests.hpp"
#include "runtime/value/list_store.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Answers a rehearsal's requests as the run's own past suggests. `precedent` is an earlier answer to a
/// request of the same kind and state, or null.
///
/// Each answer differs from its precedent, where its form allows, so that all which reads it is asked anew.
class understudy {
public:
  explicit understudy(list_store& lists) : lists_{lists} {}

  [[nodiscard]] call_result answer(const call_request& asked, const pb::Call* precedent);

private:
  [[nodiscard]] call_result answer_tool(const call_request& asked, const pb::Call* precedent);
  [[nodiscard]] call_result filter(const tool_call& call);
  [[nodiscard]] call_result answer_hook(const hook_call& call, const pb::Call* precedent);

  list_store& lists_;
};

}  // namespace mkfan
