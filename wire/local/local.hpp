#pragma once

#include <string>

#include "wire/ports/ports.hpp"

namespace mkfan {

/// The ports of a node that works alone: messages stay in the process, and the stores are SQLite files
/// under `state_dir`, which any number of processes on one host may share. Nothing is created before the
/// first write, but for the claim on a network folder (host_claim.hpp). A write survives the death of the
/// process at once, and a power cut after about a second.
[[nodiscard]] port_set open_local(const std::string& state_dir, const advice_wording& word = {});

/// `$MKFAN_STATE_DIR`, or else `$XDG_STATE_HOME/mkfan`, or else `~/.local/state/mkfan`.
/// Throws `input_error` when the environment names none of them.
[[nodiscard]] std::string default_state_dir();

}  // namespace mkfan
