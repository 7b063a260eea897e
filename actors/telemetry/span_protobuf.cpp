#include <charconv>

#include "actors/telemetry/otlp.pb.h"
#include "actors/telemetry/span.hpp"

namespace mkfan {
namespace {

std::string bytes_of_hex(std::string_view hex) {
  std::string bytes;
  for (; hex.size() >= 2; hex.remove_prefix(2)) {
    unsigned char byte = 0;
    std::from_chars(hex.begin(), hex.begin() + 2, byte, 16);
    bytes += static_cast<char>(byte);
  }
  return bytes;
}

void fill_value(otlp::AnyValue& message, const value& content) {
  if (const std::int64_t* integer = content.if_integer()) {
    message.set_int_value(*integer);
  } else if (const double* number = content.if_float()) {
    message.set_double_value(*number);
  } else if (const bool* flag = content.if_bool()) {
    message.set_bool_value(*flag);
  } else if (content.is_list()) {
    otlp::AnyValue::Array& array = *message.mutable_array_value();
    for (const value& each : content.items()) {
      fill_value(*array.add_values(), each);
    }
  } else {
    message.set_string_value(content.text());
  }
}

template <class Message>
void fill_attributes(Message& message, const value_map& attributes) {
  for (const auto& [key, content] : attributes) {
    if (!content.is_null()) {
      otlp::KeyValue& pair = *message.add_attributes();
      pair.set_key(key);
      fill_value(*pair.mutable_value(), content);
    }
  }
}

void fill_span(otlp::Span& message, const span& done) {
  message.set_trace_id(bytes_of_hex(done.trace_id));
  message.set_span_id(bytes_of_hex(done.id));
  message.set_parent_span_id(bytes_of_hex(done.parent_id));
  message.set_name(done.name);
  message.set_kind(done.is_client ? client_kind : internal_kind);
  message.set_start_time_unix_nano(static_cast<std::uint64_t>(std::chrono::nanoseconds{done.start}.count()));
  message.set_end_time_unix_nano(static_cast<std::uint64_t>(std::chrono::nanoseconds{done.end}.count()));
  fill_attributes(message, done.attributes);
  if (done.error) {
    message.mutable_status()->set_code(error_status);
    message.mutable_status()->set_message(*done.error);
  }
}

}  // namespace

std::string otlp_protobuf(const value_map& resource, const std::vector<span>& spans) {
  otlp::Request request;
  otlp::ResourceSpans& of_resource = *request.add_resource_spans();
  fill_attributes(*of_resource.mutable_resource(), resource);
  otlp::ScopeSpans& scoped = *of_resource.add_scope_spans();
  scoped.mutable_scope()->set_name("mkfan");
  for (const span& each : spans) {
    fill_span(*scoped.add_spans(), each);
  }
  return request.SerializeAsString();
}

}  // namespace mkfan
