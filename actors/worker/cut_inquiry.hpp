#pragma once

#include <deque>

#include "runtime/interpreter/requests.hpp"
#include "runtime/schedule/cut_watch.hpp"

namespace mkfan::working {

/// Vets one model's replies for cut prompts, and lets one probe go at a time, since it may settle the rest.
class cut_inquiry {
public:
  /// The reply as it is, marked as doubted, or turned into a failure. A probe's comes to `ok` or that
  /// failure.
  [[nodiscard]] call_result vet(const model_request& asked, call_result result);
  /// The answer to a probe that need not be sent.
  [[nodiscard]] std::optional<call_result> foregone(const model_request& probe) const;
  /// Whether a reply with this count is known to come from a cut prompt.
  [[nodiscard]] bool is_cut(std::int64_t tokens) const;

  cut_watch watch;
  std::deque<std::uint64_t> waiting;  ///< The jobs whose probes wait their turn.
  std::weak_ptr<void> in_flight;      ///< Lives as long as the call of the probe that was let go.
  std::size_t cuts_reported = 0;

private:
  [[nodiscard]] call_result read_probe(const model_request& probe, call_result result);
};

}  // namespace mkfan::working
