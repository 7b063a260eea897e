#include "workers/tools/bound/mcp_protocol.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::mcp {

bool is_legacy(std::string_view version) {
  return std::find(legacy_versions.begin(), legacy_versions.end(), version) != legacy_versions.end();
}

value identity() {
  return value_map{{"name", "mkfan"}, {"version", MKFAN_VERSION}};
}

value_map error_reply(const value& id, error_code code, std::string message, const value& data) {
  value_map error{{"code", static_cast<int>(code)}, {"message", std::move(message)}};
  if (!data.is_null()) {
    error.set("data", data);
  }
  value_map reply{{"error", std::move(error)}};
  if (!id.is_null()) {  // Unlike JSON-RPC, MCP has no null id.
    reply.set("id", id);
  }
  return reply;
}

std::string to_line(value_map message) {
  message.set("jsonrpc", "2.0");
  return to_valid_utf8(to_json(value{std::move(message)})) + "\n";
}

}  // namespace mkfan::mcp
