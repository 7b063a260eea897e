#include "wire/codec/envelope.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {

std::string seal_envelope(pb::Envelope& message, const std::string& sender) {
  message.set_version(wire_version);
  message.set_sender(sender);
  return message.SerializeAsString();
}

tl::expected<pb::Envelope, std::string> open_envelope(std::string_view bytes) {
  const auto size = static_cast<int>(bytes.size());
  pb::Envelope message;
  if (message.ParseFromArray(bytes.data(), size) && message.version() == wire_version) {
    return message;
  }
  pb::EnvelopeHead head;
  if (head.ParseFromArray(bytes.data(), size) && head.version() != 0 && head.version() != wire_version) {
    constexpr std::size_t name_chars = 64;
    return tl::unexpected{fmt::format("refusing node {}: it speaks wire version {}, and this node {}",
                                      to_json(to_valid_utf8(first_code_points(head.sender(), name_chars))),
                                      head.version(), wire_version)};
  }
  return tl::unexpected{fmt::format("dropping a malformed message of {} bytes", bytes.size())};
}

std::string subjects::echo(const std::string& name) {
  return "echo." + content_hash(name);
}

std::string subjects::node(const std::string& id) {
  return "node." + id;
}

std::string subjects::supervisor(std::uint64_t uid, std::uint64_t epoch) {
  return fmt::format("run.{:x}-{}", uid, epoch);
}

std::string subjects::followers(const std::string& run) {
  return "followers." + content_hash(run);  // An id may have dots, even two in a row.
}

}  // namespace mkfan
