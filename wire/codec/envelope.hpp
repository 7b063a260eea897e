#pragma once

#include <tl/expected.hpp>

#include <string>
#include <string_view>

#include "wire/proto/messages.pb.h"

namespace mkfan {

/// Nodes speak only to nodes of the same wire version.
inline constexpr std::uint32_t wire_version = 2;
/// Of the journal's entries. A run of a newer format is refused.
inline constexpr std::uint32_t journal_format = 2;

[[nodiscard]] std::string seal_envelope(pb::Envelope& message, const std::string& sender);
/// The message, or why it is dropped: it is malformed, or its sender has another wire version.
[[nodiscard]] tl::expected<pb::Envelope, std::string> open_envelope(std::string_view bytes);

namespace subjects {

/// Offers, wakeups and the coordinators' presence.
inline const std::string everyone = "all";
/// The other nodes' presence.
inline const std::string coordinators = "coordinators";
/// Where such a node hears its own. It goes by name, which a worker's monitor knows before the node exists.
[[nodiscard]] std::string echo(const std::string& name);
[[nodiscard]] std::string node(const std::string& id);
/// Each owner of a run has a subject of its own, so a former one hears nothing meant for its successor.
[[nodiscard]] std::string supervisor(std::uint64_t uid, std::uint64_t epoch);
/// Tells the clients that wait for a run of its end, or of trouble, and spares them every other run's offers.
[[nodiscard]] std::string followers(const std::string& run);

}  // namespace subjects
}  // namespace mkfan
