#pragma once

#include <mutex>

#include "actors/worker/backend_factory.hpp"
#include "workers/config/config.hpp"
#include "workers/tools/tools.hpp"

namespace mkfan {

/// The providers and tools of a node's own config. Thread-safe.
class configured_backends final : public backend_factory {
public:
  enum class role {
    only_node,  ///< No other could do better, so a missing tool fails its state, as the language says.
    one_of_many,
  };

  /// `provider` serves the runs that name none; empty for the config's active one.
  /// @throws input_error for a mistake in the config's bindings.
  configured_backends(runtime_config config, const tool_grants& grants, role part, std::string provider = {});

  [[nodiscard]] tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override;
  /// @throws input_error when a provider of the run is unknown, or lacks its key or a header's variable.
  [[nodiscard]] run_backends backends_for(const pb::Needs& needs);

  [[nodiscard]] const runtime_config& config() const { return config_; }
  [[nodiscard]] const tool_host& tools() const { return *tools_; }
  /// The first tool or hook that a run needs and this node cannot give it; empty if there is none.
  [[nodiscard]] std::string first_lack(const pb::Needs& needs) const;

private:
  [[nodiscard]] const std::vector<route>& routes_of(const routing& found);

  runtime_config config_;
  std::shared_ptr<tool_host> tools_;
  role role_;
  std::string provider_;
  std::mutex mutex_;
  std::map<std::string, std::vector<route>> routes_;  ///< By the run's own provider.
};

}  // namespace mkfan
