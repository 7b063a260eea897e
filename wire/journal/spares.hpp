#pragma once

#include <algorithm>
#include <optional>

#include "wire/proto/journal.pb.h"

namespace mkfan {

using spare_list = google::protobuf::RepeatedPtrField<pb::Call>;

/// Removes the first spare that answers the request. The worker and the journal's sum both do, so that each
/// is used once, through any takeover.
inline std::optional<pb::Call> take_spare(spare_list& spares, const pb::RequestId& request) {
  const auto found = std::find_if(spares.begin(), spares.end(), [&](const pb::Call& each) {
    return each.request().hash() == request.hash() && each.request().state() == request.state() &&
           each.request().kind() == request.kind();
  });
  if (found == spares.end()) {
    return std::nullopt;
  }
  pb::Call spare = std::move(*found);
  spares.erase(found);
  return spare;
}

}  // namespace mkfan
