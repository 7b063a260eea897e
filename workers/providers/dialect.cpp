#include "workers/providers/dialect.hpp"

#include <algorithm>

#include "runtime/schedule/cost.hpp"
#include "runtime/value/json.hpp"
#include "workers/providers/signs.hpp"

namespace mkfan {

std::string join_url(std::string_view base_url, std::string_view path) {
  const std::size_t query = std::min(base_url.find('?'), base_url.size());
  std::string url{base_url.substr(0, query)};
  url.erase(url.find_last_not_of('/') + 1);
  return url.append(path).append(base_url.substr(query));
}

std::string open_request(const std::string& model, const value_map& fields, const model_call& call) {
  constexpr std::size_t envelope_bytes = 320;
  const std::size_t text_bytes = call.system.size() + call.user.size();
  std::string body;
  body.reserve(envelope_bytes + text_bytes + text_bytes / 16);
  body += R"({"model":)";
  append_json_string(body, model);
  for (const auto& [name, content] : fields) {
    body += ',';
    append_json_string(body, name);
    body += ':';
    body += to_json(content);
  }
  return body;
}

std::string chat_request(const std::string& model, const value_map& fields, const model_call& call) {
  std::string body = open_request(model, fields, call);
  body += R"(,"messages":[)";
  if (!call.system.empty()) {
    body += R"({"role":"system","content":)";
    append_json_string(body, call.system);
    body += "},";
  }
  body += R"({"role":"user","content":)";
  append_json_string(body, call.user);
  body += "}]}";
  return body;
}

bool takes_temperature(std::string_view model) {
  // Claude refuses one from 4.7 on. Gemini, from 3 on, can loop below its default.
  constexpr std::string_view families[] = {"claude-", "gemini-"};
  constexpr std::string_view older[] = {"claude-3", "gemini-1", "gemini-2", "-4-0", "-4-1", "-4-2",
                                        "-4-5",     "-4-6",     "-4.1",     "-4.5", "-4.6"};
  return !shows(model, families) || shows(model, older) || model.ends_with("-4");
}

std::int64_t token_count(const value& count) {
  constexpr double most = 1e12;
  const double number = count.number_or(0);
  return number > 0 ? static_cast<std::int64_t>(std::min(number, most)) : 0;
}

std::int64_t estimate_tokens(std::size_t bytes) {
  return (static_cast<std::int64_t>(bytes) + likely_bytes_per_token - 1) / likely_bytes_per_token;
}

}  // namespace mkfan
