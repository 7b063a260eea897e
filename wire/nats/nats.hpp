#pragma once

#include <functional>
#include <string>

#include "wire/ports/ports.hpp"

namespace mkfan {

struct nats_options {
  std::string url;                     ///< One, or several with commas between.
  std::string name_space = "default";  ///< Nodes in different namespaces see nothing of each other.
  /// Copies of each stream that this node creates. 0 follows the namespace, or in a new namespace
  /// the server: 3 if it is clustered, else 1.
  int replicas = 0;

  std::string credentials_file;
  std::string user;
  std::string password;
  std::string token;
  std::string ca_file;  ///< This, a client certificate or a `tls://` URL makes TLS compulsory.
  std::string certificate_file;
  std::string key_file;

  /// Whether to keep trying while the server is not up. Refused access is never waited out.
  bool wait_for_server = false;
  /// Asked between those tries, if set. True ends the wait with `store_unavailable`.
  std::function<bool()> stop_waiting;

  advice_wording word;  ///< Becomes `port_set::word`.
};

/// The ports of a cluster node. Once connected they reconnect for ever; meanwhile messages are dropped,
/// and the stores throw `store_unavailable`. Nothing is created on the server before the first write.
///
/// Throws `input_error` for options that cannot work, `store_unavailable` when no server answers, and
/// `store_error` when one refuses access, has JetStream off or holds a newer format. No message holds a
/// secret.
[[nodiscard]] port_set connect_nats(const nats_options& options);

/// `url` without the user, password or token in it: the only form to print.
[[nodiscard]] std::string without_secrets(const std::string& url);

}  // namespace mkfan
