#include "actors/telemetry/span.hpp"

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// OTLP's JSON has every 64-bit integer as text.
value any_value(const value& content) {
  if (const std::int64_t* number = content.if_integer()) {
    return value_map{{"intValue", std::to_string(*number)}};
  }
  if (content.is_list()) {
    value_list values;
    for (const value& each : content.items()) {
      values.push_back(any_value(each));
    }
    return value_map{{"arrayValue", value_map{{"values", std::move(values)}}}};
  }
  return value_map{{content.if_float() != nullptr  ? "doubleValue"
                    : content.if_bool() != nullptr ? "boolValue"
                                                   : "stringValue",
                    content}};
}

value_list key_values(const value_map& attributes) {
  value_list pairs;
  for (const auto& [key, content] : attributes) {
    if (!content.is_null()) {
      pairs.emplace_back(value_map{{"key", key}, {"value", any_value(content)}});
    }
  }
  return pairs;
}

value span_message(const span& done) {
  const auto nanoseconds = [](instant time) {
    return std::to_string(std::chrono::nanoseconds{time}.count());
  };
  value_map message{{"traceId", done.trace_id},
                    {"spanId", done.id},
                    {"name", done.name},
                    {"kind", done.is_client ? client_kind : internal_kind},
                    {"startTimeUnixNano", nanoseconds(done.start)},
                    {"endTimeUnixNano", nanoseconds(done.end)},
                    {"attributes", key_values(done.attributes)}};
  if (!done.parent_id.empty()) {
    message.set("parentSpanId", done.parent_id);
  }
  if (done.error) {
    message.set("status", value_map{{"code", error_status}, {"message", *done.error}});
  }
  return message;
}

}  // namespace

std::string otlp_json(const value_map& resource, const std::vector<span>& spans) {
  value_list messages;
  messages.reserve(spans.size());
  for (const span& each : spans) {
    messages.push_back(span_message(each));
  }
  const value scoped = value_map{{"scope", value_map{{"name", "mkfan"}}}, {"spans", std::move(messages)}};
  const value of_resource = value_map{{"resource", value_map{{"attributes", key_values(resource)}}},
                                      {"scopeSpans", value_list{scoped}}};
  return to_json(value_map{{"resourceSpans", value_list{of_resource}}});
}

}  // namespace mkfan
