#pragma once

#include "client/launch/background_runs.hpp"
#include "client/store/store_options.hpp"
#include "frontends/agent/mcp/server.hpp"
#include "frontends/agent/shared/machine_tools.hpp"

namespace mkfan::mcp {

struct server_options {
  run_options runs;  ///< The operator's, for every run. A client can lower their token cap, and not raise it.
  store_options store;
};

/// The tools of tools.yaml. Thread-safe. It opens the store when a tool first needs it.
class run_tools {
public:
  run_tools(server_options options, warning_sink warn)
      : options_{std::move(options)}, warn_{std::move(warn)} {}

  [[nodiscard]] tool_reply use(const tool_use& asked);
  /// Suspends the submitted runs that this process drives, and any that it is given from now on.
  void close();

private:
  [[nodiscard]] tool_reply dispatch(const tool_use& asked);
  [[nodiscard]] run_store store();
  [[nodiscard]] run_options options_for(const value& arguments) const;
  [[nodiscard]] launched_run start(const value& arguments);
  [[nodiscard]] launched_run resume(const value& arguments);
  [[nodiscard]] tool_reply leave_running(launched_run run);

  const server_options options_;
  const warning_sink warn_;
  std::mutex mutex_;
  std::optional<run_store> store_;
  bool closed_ = false;
  std::optional<background_runs> background_;
};

}  // namespace mkfan::mcp
