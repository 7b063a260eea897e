#pragma once

#include <optional>

#include "base/time.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

struct span {
  std::string trace_id;  ///< 32 hex digits; the other two have 16.
  std::string id;
  std::string parent_id;  ///< Empty for a root.
  std::string name;
  bool is_client = false;
  instant start{0};
  instant end{0};
  value_map attributes;              ///< Scalars, and lists of them. A null one is left out.
  std::optional<std::string> error;  ///< Its message, which may be empty.
};

// OTLP's numbers for the kind and the status of a span.
inline constexpr int internal_kind = 1;
inline constexpr int client_kind = 3;
inline constexpr int error_status = 2;

/// The body of an OTLP/HTTP request, in each of its two encodings.
[[nodiscard]] std::string otlp_json(const value_map& resource, const std::vector<span>& spans);
[[nodiscard]] std::string otlp_protobuf(const value_map& resource, const std::vector<span>& spans);

}  // namespace mkfan
