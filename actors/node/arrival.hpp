#pragma once

#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/typed_actor.hpp>

#include "wire/ports/ports.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan {

/// Bytes from the transport.
struct arrival {
  std::string bytes;
};

/// Sends `receiver` what is published on `subject`.
[[nodiscard]] transport::subscription listen(transport& messages, const std::string& subject,
                                             caf::typed_actor<caf::reacts_to<arrival>> receiver);

/// Nothing for a message that is malformed or of another wire version, which is logged.
[[nodiscard]] std::optional<pb::Envelope> unpack(const arrival& message);

}  // namespace mkfan

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::arrival)
