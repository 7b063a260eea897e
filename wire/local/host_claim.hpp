#pragma once

#include <string>

#include "base/advice.hpp"

/// SQLite's log is shared through memory, so a second host that so much as reads a store can damage it.
/// A store that other hosts can reach therefore belongs to the first that opens it, named in its file `host`.
namespace mkfan {

/// Whether `path`, or the nearest folder above it that exists, is on a network or FUSE file system.
[[nodiscard]] bool is_network_folder(const std::string& path);
/// Gives the store to `host`, unless it has one already.
void claim_store(const std::string& state_dir, const std::string& host);
/// Throws `store_error` if the store belongs to a host other than `host`.
void require_own_store(const std::string& state_dir, const std::string& host, const advice_wording& word);

}  // namespace mkfan
