#pragma once

#include <map>
#include <mutex>

#include "actors/worker/backend_factory.hpp"
#include "base/os/descriptor.hpp"

namespace mkfan {

/// What `membership` is to a cluster, for a node that runs alone: it counts this user's other such nodes on
/// this computer that call the same provider, so that they can split its `limits`. The node is counted from
/// when it accepts a run with limits until this is destroyed, or its process dies. Thread-safe.
class local_peers final : public backend_factory {
public:
  explicit local_peers(std::shared_ptr<backend_factory> own) : own_{std::move(own)} {}

  [[nodiscard]] tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override;

  /// How many others are calling each provider. It does not block.
  [[nodiscard]] std::map<std::string, std::size_t> provider_sharers() const;

private:
  void join(const provider_config& provider);

  std::shared_ptr<backend_factory> own_;
  mutable std::mutex mutex_;
  descriptor roster_;
  std::map<std::string, off_t> ranges_;  ///< By provider, where its part of the roster starts.
};

}  // namespace mkfan
