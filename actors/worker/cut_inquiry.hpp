#pragma once

#include "runtime/interpreter/requests.hpp"
#include "runtime/schedule/cut_watch.hpp"

namespace mkfan::working {

/// Vets one model's replies for cut prompts.
class cut_inquiry {
public:
  /// The reply as it is, marked as doubted, or turned into a failure. A probe's comes to `ok` or that
  /// failure.
  [[nodiscard]] call_result vet(const model_request& asked, call_result result);
  /// The result of a probe that earlier ones have made needless.
  [[nodiscard]] std::optional<call_result> known_result(const model_request& probe) const;
  /// Whether a reply with this count is known to come from a cut prompt.
  [[nodiscard]] bool is_cut(std::int64_t tokens) const;

  cut_watch watch;

private:
  [[nodiscard]] call_result read_probe(const model_request& probe, call_result result);
};

}  // namespace mkfan::working
