#include "actors/worker/fencing.hpp"

namespace mkfan {

void apply_fences(model_request& asked, const pb::Call& record) {
  asked.call.user = asked.user.render(record.nonce());
}

}  // namespace mkfan
