#pragma once

#include <memory>
#include <system_error>
#include <vector>

#include "workers/tools/attempt.hpp"
#include "workers/tools/bound/binding.hpp"

/// The three ways to reach a bound tool or hook.
namespace mkfan {

class mcp_server;
/// Bindings that start the same server in the same way share one process.
using mcp_servers = std::vector<std::shared_ptr<mcp_server>>;

/// The binding's transport, with what all three need: secrets hidden, text checked, a hook's answer
/// read as a verdict, and the tool named in each failure.
[[nodiscard]] tool_function make_bound_function(const binding& bound, mcp_servers& servers);

[[nodiscard]] call_result run_command(const binding& bound, const tool_attempt& attempt);
[[nodiscard]] tool_function make_http_function(const binding& bound);
[[nodiscard]] tool_function make_mcp_function(const binding& bound, mcp_servers& servers);

/// The input for a transport that holds it whole; nothing when it is past `limits::tool_input_bytes`.
[[nodiscard]] std::optional<std::string> whole_input(const tool_attempt& attempt);

[[nodiscard]] call_result input_too_large();
[[nodiscard]] call_result output_too_large(const binding& bound);
[[nodiscard]] call_result timed_out(const binding& bound);
[[nodiscard]] call_result cannot_start(const binding& bound, const std::error_code& cause);
/// A call that began and gave no answer. It is sent again only when that is safe.
[[nodiscard]] call_result interrupted(const binding& bound, const std::string& cause);
/// `cause`, and after it the end of what a program wrote to stderr.
[[nodiscard]] std::string with_last_words(const binding& bound, const std::string& cause, std::string words);

}  // namespace mkfan
