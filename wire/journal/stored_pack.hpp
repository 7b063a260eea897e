#pragma once

#include "runtime/interpreter/pack.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan {

/// A pack, in the terms of the journal.
class stored_pack {
public:
  /// @throws malformed
  stored_pack(std::shared_ptr<const plan> shared, const pb::Pack& rows, const pb::History& history);

  void give(const pb::Call& reply);
  /// Each share is a record of the pack's call, with the row's own request, text and tokens.
  /// @throws missing_chunk
  [[nodiscard]] std::variant<call_request, pb::Unpacking> advance(content_source& content);

private:
  pack pack_;
  std::uint32_t size_;
  std::optional<pb::Call> call_;  ///< The first answer. A second is only that of a probe.
};

}  // namespace mkfan
