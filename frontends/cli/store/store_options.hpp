#pragma once

#include <string>

#include "frontends/cli/command_line/options.hpp"
#include "frontends/wording/wording.hpp"
#include "wire/nats/nats.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// Where runs are kept: on a cluster when there is a NATS URL, and otherwise in a local folder.
struct store_options {
  nats_options nats;
  std::string state_dir;  ///< Empty for the default.

  [[nodiscard]] bool uses_nats() const { return !nats.url.empty(); }
  /// With the password and the token. They come from the environment alone, because any user of a machine
  /// can read a command line.
  [[nodiscard]] nats_options nats_with_secrets(const advice_wording& word = command_line_wording) const;
  /// The folder of the local store. Throws `input_error` if none is named and there is no default.
  [[nodiscard]] std::string local_folder() const;
};

/// Declares --state-dir, --nats and the flags of access, under a heading of their own: so add them last.
void add_store_options(option_list& options, store_options& target);
/// Only --state-dir, for a command that never uses a cluster.
void add_local_store_option(option_list& options, store_options& target);
/// Those without --state-dir and with --nats required, for a command that needs a cluster.
void add_cluster_options(option_list& options, store_options& target);

/// Opens the ports that the options name. Throws as `connect_nats` does.
[[nodiscard]] port_set open_ports(const store_options& options,
                                  const advice_wording& word = command_line_wording);

/// Throws `input_error` unless `run`, as the user typed it, can be the id of a run.
void require_run_id(const std::string& run);

}  // namespace mkfan
