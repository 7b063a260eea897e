#pragma once

#include <functional>
#include <list>
#include <mutex>
#include <stop_token>

#include "frontends/agent/mcp/job.hpp"
#include "frontends/terminal/terminal.hpp"
#include "runtime/schema/schema.hpp"

namespace mkfan::mcp {

struct progress {
  double done = 0;
  double total = 0;  ///< 0 when it is not known.
  std::string message;
};

struct tool_use {
  std::string tool;
  value arguments;  ///< They fit the tool's schema.
  std::stop_token stop;
  std::function<void(const progress&)> report;
};

struct tool_reply {
  value_map content;
  bool is_error = false;
};

/// Called on a thread of its own for each use. It does not throw.
using tool_runner = std::function<tool_reply(const tool_use&)>;

/// The server's side of MCP, in both its eras. It knows nothing of what the tools do. For one thread.
class server {
public:
  /// `catalog` has `instructions`, and `tools` as `tools/list` gives them.
  server(value catalog, tool_runner run_tool, output_stream& out);
  /// Stops the calls at work, and waits for their replies.
  ~server();

  /// Answers one line of the client's, or starts the call that will.
  void receive(std::string_view line);
  /// Answers a line that was too long to keep.
  void refuse_long_line(std::size_t most_bytes);
  [[nodiscard]] bool is_idle();

private:
  struct call {
    value id;
    std::stop_source stop;
    std::atomic<bool> cancelled{false};
    std::optional<job> work;
  };

  void answer(const value& id, const std::string& method, const value& params);
  [[nodiscard]] bool accepts_version(const value& id, const value& meta);
  void start_call(const value& id, const value& params);
  void perform(call& self, const value& params);
  void forget_finished();

  void send_result(const value& id, const value& params, value_map result);
  void send_reply(const value& id, const value& params, const tool_reply& reply);
  void send(value_map message);

  value catalog_;
  std::map<std::string, json_schema, std::less<>> schemas_;
  tool_runner run_tool_;
  std::mutex writing_;
  output_stream& out_;
  std::list<call> calls_;
};

}  // namespace mkfan::mcp
