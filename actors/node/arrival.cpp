#include "actors/node/arrival.hpp"

#include <spdlog/spdlog.h>

#include <caf/send.hpp>

#include "base/os/clock.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan {
namespace {

/// A node of another version says the same thing every second, and a flood must not fill the log.
void warn_sparingly(const std::string& text) {
  static constexpr duration quiet_time = std::chrono::minutes{1};
  constexpr std::size_t most_in_that_time = 16;
  static std::mutex mutex;
  static std::map<std::string, instant> said;
  const std::lock_guard lock{mutex};
  std::erase_if(said, [](const auto& old) { return clock_now() - old.second > quiet_time; });
  if (said.size() < most_in_that_time && said.emplace(text, clock_now()).second) {
    spdlog::warn("{}", text);
  }
}

}  // namespace

transport::subscription listen(transport& messages, const std::string& subject,
                               caf::typed_actor<caf::reacts_to<arrival>> receiver) {
  return messages.subscribe(subject, [receiver = std::move(receiver)](std::string bytes) {
    caf::anon_send(receiver, arrival{std::move(bytes)});
  });
}

std::optional<pb::Envelope> unpack(const arrival& message) {
  auto opened = open_envelope(message.bytes);
  if (!opened) {
    warn_sparingly(opened.error());
    return std::nullopt;
  }
  return *std::move(opened);
}

}  // namespace mkfan
