#include <fmt/format.h>

#include <algorithm>

#include "runtime/value/json.hpp"
#include "workers/tools/bound/mcp_session.hpp"
#include "workers/tools/bound/transports.hpp"

namespace mkfan {

/// Starts its process at the first call, and again at the first call after it has ended.
class mcp_server {
public:
  explicit mcp_server(child_command how) : how_{std::move(how)} {}

  [[nodiscard]] const child_command& how() const { return how_; }

  /// @throws std::system_error when the program cannot be started.
  std::shared_ptr<mcp_session> session() {
    const std::lock_guard lock{mutex_};
    if (!session_ || session_->has_ended()) {
      session_ = std::make_shared<mcp_session>(how_);
    }
    return session_;
  }

private:
  child_command how_;
  std::mutex mutex_;
  std::shared_ptr<mcp_session> session_;
};

namespace {

/// An observation is text, so other content is only named.
std::string text_of_block(const value& block) {
  const value& inner = block["type"].text() == "resource" ? block["resource"] : block;
  if (const std::string* text = inner["text"].if_string()) {
    return *text;
  }
  return fmt::format("[{}: {}]", block["type"].text(),
                     inner[inner["uri"].is_null() ? "mimeType" : "uri"].text());
}

std::string text_of_result(const value& result) {
  if (result["content"].items().empty() && !result["structuredContent"].is_null()) {
    return to_json(result["structuredContent"]);
  }
  std::vector<std::string> texts;
  for (const value& block : result["content"].items()) {
    texts.push_back(text_of_block(block));
  }
  return fmt::format("{}", fmt::join(texts, "\n"));
}

call_result read_reply(const binding& bound, const value& reply) {
  const value& result = reply["result"];
  if (result.if_map() == nullptr || !reply["error"].is_null()) {
    return failed_call(fmt::format("MCP error {}: {}", reply["error"]["code"].integer_or(0),
                                   reply["error"]["message"].text()));
  }
  if (const std::string& type = result["resultType"].text(); !type.empty() && type != "complete") {
    return failed_call(fmt::format("the server answered '{}', and a run cannot be asked for more", type));
  }
  std::string text = text_of_result(result);
  if (result["isError"].truthy()) {
    return failed_call(text.empty() ? "the server reported an error" : std::move(text));
  }
  return text.size() > bound.max_output_bytes ? output_too_large(bound)
                                              : call_result{.text = std::move(text)};
}

call_result classify(const binding& bound, const mcp_outcome& outcome) {
  if (outcome.how == mcp_outcome::kind::answered) {
    return read_reply(bound, outcome.reply);
  }
  if (outcome.how == mcp_outcome::kind::late) {
    return outcome.sent
               ? timed_out(bound)
               : failed_call(with_last_words(
                     bound, "the server did not open a session within timeout_seconds", outcome.last_words));
  }
  const std::string cause = with_last_words(bound, outcome.cause, outcome.last_words);
  return outcome.sent ? interrupted(bound, cause) : failed_call(cause);
}

call_result call_tool(const binding& bound, mcp_server& server, const tool_attempt& attempt) {
  if (!whole_input(attempt)) {
    return input_too_large();
  }
  value_map params{{"name", bound.remote_name}, {"arguments", materialize(attempt.input, attempt.chunks)}};
  if (!attempt.idempotency_key.empty()) {
    params.set("_meta", value_map{{"mkfan/idempotency-key", attempt.idempotency_key}});
  }
  std::shared_ptr<mcp_session> session;
  try {
    session = server.session();
  } catch (const std::system_error& error) {
    return cannot_start(bound, error.code());
  }
  const auto deadline = std::chrono::steady_clock::now() + bound.timeout;
  return classify(bound, session->request("tools/call", std::move(params), deadline, attempt.abandoned));
}

}  // namespace

tool_function make_mcp_function(const binding& bound, mcp_servers& servers) {
  const auto same = std::find_if(servers.begin(), servers.end(),
                                 [&](const auto& server) { return server->how() == bound.program; });
  return [bound, server = same != servers.end()
                              ? *same
                              : servers.emplace_back(std::make_shared<mcp_server>(bound.program))](
             const tool_attempt& attempt) { return call_tool(bound, *server, attempt); };
}

}  // namespace mkfan
