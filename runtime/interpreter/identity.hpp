#pragma once

#include <cstdint>
#include <string>

namespace mkfan {

struct call_request;

enum class call_kind { produce, judge, tool, hook, person };

/// Stored with each answer, so that replay never hands it to another request.
struct request_id {
  call_kind kind = call_kind::produce;
  std::string state;
  std::uint64_t hash = 0;  ///< Of all that the interpreter put into the request, and so of no nonce.

  friend bool operator==(const request_id&, const request_id&) = default;
};

[[nodiscard]] request_id identify(const call_request& call);
/// "the judge of state 'review'"
[[nodiscard]] std::string describe(const request_id& id);

}  // namespace mkfan
