#pragma once

#include "actors/node/actor.hpp"
#include "actors/node/content_fetcher.hpp"
#include "actors/node/work_observer.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan {

/// What the actors of one node share. It outlives them.
struct node_context {
  node_context(port_set opened, std::size_t threads, std::shared_ptr<work_observer> watching)
      : ports{std::move(opened)}, observer{std::move(watching)}, actors{threads} {}
  /// Waits for the actors, which must have been told to end, and then for their writes.
  ~node_context();

  port_set ports;
  std::shared_ptr<work_observer> observer;  ///< Usually null.
  actor_system actors;
  io_pool journal_io{8};  ///< Apart, so that no flood of reads delays a paid reply on its way to the store.
  io_pool content_io{4};
  io_pool cache_io{4};  ///< Apart too, since the cache can be down while the runs' streams are not.
  content_fetcher content{ports.blobs, content_io};
};

/// Bytes from the transport.
struct arrival {
  std::string bytes;
};

/// Asks an actor to end.
struct shut_down {};

template <class Actor>
[[nodiscard]] transport::subscription listen(transport& messages, const std::string& subject,
                                             address<Actor> receiver) {
  return messages.subscribe(subject, [receiver = std::move(receiver)](std::string bytes) {
    receiver.send(arrival{std::move(bytes)});
  });
}

/// Nothing for a message that is malformed or of another wire version, which is logged.
[[nodiscard]] std::optional<pb::Envelope> unpack(const arrival& message);

}  // namespace mkfan
