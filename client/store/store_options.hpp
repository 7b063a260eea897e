#pragma once

#include <string>

#include "client/store/run_store.hpp"
#include "wire/nats/nats.hpp"

namespace mkfan {

/// Where runs are kept: on a cluster when there is a NATS URL, and otherwise in a local folder.
struct store_options {
  nats_options nats;
  std::string state_dir;  ///< Empty for the default.
  advice_wording word;    ///< The front end's, for all that is read from the store or goes wrong in it.

  [[nodiscard]] bool uses_nats() const { return !nats.url.empty(); }
  /// With the password and the token. They come from the environment alone, because any user of a machine
  /// can read a command line.
  [[nodiscard]] nats_options nats_with_secrets() const;
  [[nodiscard]] store_options worded_by(const advice_wording& other) const {
    return {nats, state_dir, other};
  }
  /// The folder of the local store. Throws `input_error` if none is named and there is no default.
  [[nodiscard]] std::string local_folder() const;
};

/// Opens the ports that the options name. Throws as `connect_nats` does.
[[nodiscard]] port_set open_ports(const store_options& options);

[[nodiscard]] run_store open_store(const store_options& options);
/// @throws store_error unless the store answers.
void require_reachable(const run_store& store);
/// The same of the server alone. It gives up within two seconds, where a read would wait for it to come back.
void require_connection(const run_store& store);

/// Whether `text` has only the letters of a run's id, and so may be one rather than a path.
[[nodiscard]] bool is_plain_name(const std::string& text);
/// Throws `input_error` unless `run`, as the user typed it, can be the id of a run.
void require_run_id(const std::string& run);

}  // namespace mkfan
