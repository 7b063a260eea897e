#pragma once

#include "client/launch/stored_options.hpp"
#include "frontends/agent/mcp/server.hpp"
#include "frontends/agent/shared/machine_tools.hpp"

namespace mkfan::mcp {

/// The tools of tools.yaml. Thread-safe. It opens the store when a tool first needs it.
class run_tools {
public:
  /// `flags` are the operator's, for every run. A client can lower their token cap, and not raise it.
  run_tools(run_flags flags, warning_sink warn) : flags_{std::move(flags)}, warn_{std::move(warn)} {}
  ~run_tools() { close(); }

  [[nodiscard]] tool_reply use(const tool_use& asked);
  /// Suspends the submitted runs that this process drives, and any that it is given from now on.
  void close() { closing_.request_stop(); }

private:
  [[nodiscard]] tool_reply dispatch(const tool_use& asked);
  [[nodiscard]] run_store store();
  [[nodiscard]] run_flags flags_for(const value& arguments) const;
  [[nodiscard]] launched_run start(const value& arguments);
  [[nodiscard]] launched_run resume(const value& arguments);
  [[nodiscard]] tool_reply leave_running(launched_run run);

  const run_flags flags_;
  const warning_sink warn_;
  std::stop_source closing_;
  std::mutex mutex_;
  std::optional<run_store> store_;
  std::list<job> background_;
};

}  // namespace mkfan::mcp
