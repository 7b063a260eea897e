#include "frontends/http/replies.hpp"

#include <spdlog/spdlog.h>

#include <set>

#include "base/text.hpp"
#include "client/store/run_store.hpp"
#include "frontends/terminal/envelope.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::serving {
namespace {

int status_for(const std::string& code) {
  if (code == "unknown-run" || code == "unknown-branch" || code == "unknown-route" ||
      code == "unknown-picture") {
    return 404;
  }
  static const std::set<std::string> conflicts{"run-is-live", "run-is-done", "no-question", "other-question",
                                               "limit-reached"};
  return conflicts.contains(code) ? 409 : 400;
}

web_reply refusal_of(int status, const std::vector<diagnostic>& findings, const advice_wording& word) {
  value_map document =
      to_value(envelope{.command = "serve", .ok = false, .diagnostics = findings}, word).entries();
  if (const std::vector<std::string> named = terms_of(findings.front().remedy);
      word.name == page_wording.name) {
    document.set("controls", value_list{named.begin(), named.end()});
  }
  return json_reply(document, status);
}

}  // namespace

web_reply json_reply(const value& document, int status) {
  return {status, json_type, to_valid_utf8(to_json(document)) + "\n"};
}

web_reply refusal(int status, const char* code, std::string message, std::string remedy) {
  return refusal_of(status, {{.code = code, .message = std::move(message), .remedy = std::move(remedy)}},
                    http_wording);
}

web_reply reply_or_refusal(const std::function<web_reply()>& work, const advice_wording& word) {
  try {
    return work();
  } catch (const input_error& mistake) {
    return refusal_of(status_for(mistake.findings().front().code), mistake.findings(), word);
  } catch (const store_unavailable& cause) {
    return refusal(503, "store-unavailable", cause.what());
  } catch (const std::exception& cause) {
    spdlog::error("a request failed: {}", cause.what());
    return refusal(500, "failed", cause.what());
  }
}

}  // namespace mkfan::serving
