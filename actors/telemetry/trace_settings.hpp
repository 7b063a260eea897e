#pragma once

#include <tl/expected.hpp>

#include <optional>

#include "base/time.hpp"
#include "runtime/value/value.hpp"
#include "workers/http/message.hpp"

namespace mkfan {

inline constexpr const char* protobuf_type = "application/x-protobuf";

/// What OpenTelemetry's standard variables ask for.
struct trace_settings {
  http_endpoint collector;
  duration timeout = std::chrono::seconds{10};
  value_map resource;
  double sampled_share = 1;
  bool with_content = false;  ///< Prompts, replies, and errors that may quote them.
  std::size_t queue_spans = 8192;
  std::size_t batch_spans = 512;
  duration batch_delay = std::chrono::seconds{5};

  [[nodiscard]] bool sends_protobuf() const { return collector.content_type == protobuf_type; }
};

/// Gives a variable of the environment; empty when it is not set.
using variable_reader = std::function<std::string(const std::string& name)>;

/// Nothing when tracing is off; or what is wrong, which never quotes a header.
[[nodiscard]] tl::expected<std::optional<trace_settings>, std::string> read_trace_settings(
    const variable_reader& variable);

}  // namespace mkfan
