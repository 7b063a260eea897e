#include "workers/providers/dialect.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "runtime/schedule/cost.hpp"
#include "runtime/value/attachments.hpp"
#include "runtime/value/json.hpp"
#include "workers/providers/signs.hpp"

namespace mkfan {
namespace {

void append_fields(std::string& body, const value_map& fields) {
  for (const auto& [name, content] : fields) {
    if (name == schema_field || name == mark_field) {
      continue;
    }
    body += ',';
    append_json_string(body, name);
    body += ':';
    body += to_json(content);
  }
}

value text_part(std::string_view text, const value& mark = {}) {
  value_map part{{"type", "text"}, {"text", text}};
  for (const auto& [name, content] : mark.entries()) {
    part.set(name, content);
  }
  return part;
}

/// Anthropic refuses a part that is blank.
bool shares_user_text(const model_call& call) {
  return !trim(std::string_view{call.user}.substr(0, call.shared_bytes)).empty();
}

}  // namespace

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
  append_fields(body, fields);
  return body;
}

void append_system(std::string& body, const model_call& call, const value_map& fields) {
  if (fields.contains(mark_field) && !shares_user_text(call)) {
    body += to_json(value_list{text_part(call.system, fields[mark_field])});
  } else {
    append_json_string(body, call.system);
  }
}

value_map message_in_parts(const model_call& call, const value_map& fields,
                           value (*part_for)(const picture_part&)) {
  const bool is_marked = fields.contains(mark_field) && shares_user_text(call);
  if (call.pictures.empty() && !is_marked) {
    return {};
  }
  value_list parts;
  for (std::size_t index = 0; index < call.pictures.size(); ++index) {
    if (call.pictures.size() > 1) {
      parts.emplace_back(text_part(attachments::label(index)));
    }
    parts.push_back(part_for(call.pictures[index]));
  }
  const std::string_view user = call.user;
  if (is_marked && !trim(user.substr(call.shared_bytes)).empty()) {
    parts.push_back(text_part(user.substr(0, call.shared_bytes), fields[mark_field]));
    parts.push_back(text_part(user.substr(call.shared_bytes)));
  } else {
    parts.push_back(text_part(user, is_marked ? fields[mark_field] : value{}));
  }
  return value_map{{"content", std::move(parts)}};
}

void close_request(std::string& body, const model_call& call, const value_map& in_parts) {
  body += R"({"role":"user")";
  if (in_parts.empty()) {
    body += R"(,"content":)";
    append_json_string(body, call.user);
  }
  append_fields(body, in_parts);
  body += "}]}";
}

std::string chat_request(const std::string& model, const value_map& fields, const model_call& call,
                         const value_map& in_parts) {
  std::string body = open_request(model, fields, call);
  body += R"(,"messages":[)";
  if (!call.system.empty()) {
    body += R"({"role":"system","content":)";
    append_system(body, call, fields);
    body += "},";
  }
  close_request(body, call, in_parts);
  return body;
}

std::optional<portable_schema> schema_to_offer(const model_call& call, const value_map& params,
                                               const refused_fields& refused) {
  // The names under which servers take a form for the reply.
  constexpr std::string_view own_forms[] = {"response_format", "format",      "structured_outputs",
                                            "guided_json",     "json_schema", "grammar"};
  const auto is_given = [&](std::string_view name) { return params.contains(name); };
  return call.schema.is_null() || refused.contains(schema_field, {}) ||
                 std::ranges::any_of(own_forms, is_given)
             ? std::nullopt
             : make_portable(call.schema);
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
