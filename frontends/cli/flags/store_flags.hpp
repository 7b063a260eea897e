#pragma once

#include "client/store/store_options.hpp"
#include "frontends/cli/command_line/options.hpp"

namespace mkfan {

/// Declares --state-dir, --nats and the flags of access, under a heading of their own: so add them last.
void add_store_flags(option_list& options, store_options& target);
/// Only --state-dir, for a command that never uses a cluster.
void add_local_store_flag(option_list& options, store_options& target);
/// Those without --state-dir and with --nats required, for a command that needs a cluster.
void add_cluster_flags(option_list& options, store_options& target);

}  // namespace mkfan
