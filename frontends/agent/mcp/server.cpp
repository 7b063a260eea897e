#include "frontends/agent/mcp/server.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/bound/mcp_protocol.hpp"

namespace mkfan::mcp {
namespace {

constexpr std::size_t most_calls = 64;
/// The protocol wants each report to be higher than the last, even one that only shows life.
constexpr double least_progress = 0.001;
constexpr std::int64_t catalog_lifetime_ms = 3'600'000;

bool is_id(const value& id) {
  return id.if_string() != nullptr || id.if_integer() != nullptr;
}

bool is_modern(const value& params) {
  return params["_meta"][version_key].text() == modern_version;
}

value capabilities() {
  return value_map{{"tools", value_map{}}};
}

value_list supported_versions() {
  value_list versions{modern_version};
  versions.insert(versions.end(), legacy_versions.begin(), legacy_versions.end());
  return versions;
}

value_map cacheable(value_map result) {
  result.set("ttlMs", catalog_lifetime_ms);
  result.set("cacheScope", "public");
  return result;
}

}  // namespace

server::server(value catalog, tool_runner run_tool, output_stream& out)
    : catalog_{std::move(catalog)}, run_tool_{std::move(run_tool)}, out_{out} {
  for (const value& tool : catalog_["tools"].items()) {
    schemas_.emplace(tool["name"].text(), json_schema{tool["inputSchema"]});
  }
}

server::~server() {
  for (call& each : calls_) {
    each.stop.request_stop();
  }
}

void server::receive(std::string_view line) {
  if (trim(line).empty()) {
    return;
  }
  const auto parsed = parse_input_json(line);
  if (!parsed) {
    send(error_reply({}, parse_error,
                     fmt::format("not JSON at byte {}: {}", parsed.error().offset, parsed.error().message)));
    return;
  }
  const value_map& message = parsed->entries();
  const value& id = message["id"];
  const std::string& method = message["method"].text();
  if (message.contains("result") || message.contains("error")) {
    return;  // The server asks nothing, so it awaits no reply.
  }
  if (method.empty() || message["jsonrpc"].text() != "2.0" || (message.contains("id") && !is_id(id))) {
    send(error_reply(is_id(id) ? id : value{}, invalid_request,
                     "send one JSON-RPC 2.0 object a line, with a method, and a text or an integer as id"));
  } else if (!id.is_null()) {
    answer(id, method, message["params"]);
  } else if (method == "notifications/cancelled") {
    for (call& each : calls_) {
      if (each.id == message["params"]["requestId"]) {
        each.cancelled = true;
        each.stop.request_stop();
      }
    }
  }
}

void server::refuse_long_line(std::size_t most_bytes) {
  send(
      error_reply({}, invalid_request,
                  fmt::format("a message may have {} bytes; pass a long list in `input_files`", most_bytes)));
}

bool server::is_idle() {
  forget_finished();
  return calls_.empty();
}

void server::answer(const value& id, const std::string& method, const value& params) {
  if (!accepts_version(id, params["_meta"])) {
    return;
  }
  if (method == "initialize") {
    const std::string& wanted = params["protocolVersion"].text();
    send_result(id, params,
                {{"protocolVersion", is_legacy(wanted) ? wanted : legacy_versions.front()},
                 {"capabilities", capabilities()},
                 {"serverInfo", identity()},
                 {"instructions", catalog_["instructions"]}});
  } else if (method == "server/discover") {
    send_result(id, params,
                cacheable({{"supportedVersions", supported_versions()},
                           {"capabilities", capabilities()},
                           {"instructions", catalog_["instructions"]}}));
  } else if (method == "ping") {
    send_result(id, params, {});
  } else if (method == "tools/list" && !params["cursor"].is_null()) {
    send(error_reply(id, invalid_params, "the list has one page, so it takes no cursor"));
  } else if (method == "tools/list") {
    const value_map list{{"tools", catalog_["tools"]}};
    send_result(id, params, is_modern(params) ? cacheable(list) : list);
  } else if (method == "tools/call") {
    start_call(id, params);
  } else {
    send(error_reply(id, method_not_found, "Method not found: " + method));
  }
}

bool server::accepts_version(const value& id, const value& meta) {
  const value& version = meta[version_key];
  if (version.is_null() || is_legacy(version.text())) {
    return true;
  }
  if (version.text() != modern_version) {
    send(error_reply(id, unsupported_version, "Unsupported protocol version",
                     value_map{{"supported", supported_versions()}, {"requested", version}}));
    return false;
  }
  if (meta[capabilities_key].if_map() == nullptr) {
    send(error_reply(id, invalid_params, fmt::format("_meta lacks {}", capabilities_key)));
    return false;
  }
  return true;
}

void server::start_call(const value& id, const value& params) {
  const auto schema = schemas_.find(params["name"].text());
  const value& arguments = params["arguments"];
  forget_finished();
  if (schema == schemas_.end()) {
    send(error_reply(id, invalid_params, "Unknown tool: " + params["name"].text()));
  } else if (!arguments.is_null() && arguments.if_map() == nullptr) {
    send(error_reply(id, invalid_params, "the arguments must be an object"));
  } else if (const auto violation = schema->second.violation(arguments.entries())) {
    send_reply(id, params, {{{"error", "bad arguments: " + *violation}}, true});
  } else if (calls_.size() == most_calls) {
    send_reply(id, params,
               {{{"error", fmt::format("{} calls are at work; wait for one", most_calls)}}, true});
  } else {
    call& added = calls_.emplace_back();
    added.id = id;
    try {
      added.work.emplace("mcp-call", [this, &added, params] { perform(added, params); });
    } catch (const std::system_error&) {
      calls_.pop_back();
      send_reply(id, params, {{{"error", out_of_threads}}, true});
    }
  }
}

void server::perform(call& self, const value& params) {
  const value& token = params["_meta"]["progressToken"];
  double reported = -least_progress;
  const auto report = [&](const progress& now) {
    if (!is_id(token) || self.cancelled) {
      return;
    }
    reported = std::max(now.done, reported + least_progress);
    value_map news{{"progressToken", token}, {"progress", reported}, {"message", now.message}};
    if (now.total >= reported && now.total > 0) {
      news.set("total", now.total);
    }
    send({{"method", "notifications/progress"}, {"params", std::move(news)}});
  };
  const tool_reply reply =
      run_tool_({params["name"].text(), params["arguments"], self.stop.get_token(), report});
  if (!self.cancelled) {
    send_reply(self.id, params, reply);
  }
}

void server::forget_finished() {
  calls_.remove_if([](const call& each) { return !each.work || each.work->has_finished(); });
}

void server::send_result(const value& id, const value& params, value_map result) {
  if (is_modern(params)) {
    result.set("resultType", "complete");
    result.set("_meta", value_map{{"io.modelcontextprotocol/serverInfo", identity()}});
  }
  send({{"id", id}, {"result", std::move(result)}});
}

void server::send_reply(const value& id, const value& params, const tool_reply& reply) {
  const value text = value_map{{"type", "text"}, {"text", to_json(reply.content)}};
  send_result(
      id, params,
      {{"content", value_list{text}}, {"structuredContent", reply.content}, {"isError", reply.is_error}});
}

void server::send(value_map message) {
  const std::string line = to_line(std::move(message));
  try {
    const std::lock_guard lock{writing_};
    out_.write(line);
    out_.flush();
  } catch (const std::exception& cause) {
    // The client has gone, which the end of its input will tell.
    spdlog::debug("an MCP message was not sent: {}", cause.what());
  }
}

}  // namespace mkfan::mcp
