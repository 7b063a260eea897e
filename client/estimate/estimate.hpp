#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/advice.hpp"
#include "client/estimate/pilot.hpp"
#include "client/estimate/savings.hpp"
#include "runtime/interpreter/plan.hpp"
#include "runtime/value/list_store.hpp"
#include "workers/config/routing.hpp"

/// What a run would take, found by running the interpreter with stand-ins for the model's replies.
namespace mkfan {

struct estimate_request {
  std::shared_ptr<const program> code;
  plan top;        ///< The machine, the rules and the inputs, as the run would get them.
  routing routes;  ///< No provider is taken to be down.
  std::size_t concurrency = 64;
  double requests_per_minute = 0;  ///< The run's own limits; 0 for none.
  double tokens_per_minute = 0;
  std::optional<std::int64_t> reply_tokens;  ///< The longest reply to expect, when that is below the cap.
  std::optional<double> measured_reply;  ///< The mean of a pilot. Tokens are then counted at their likeliest.
  saving_mix savings;
  std::optional<duration> batches_for;  ///< After this time, calls go live.
  instant now{0};                       ///< Prices are those of the day that follows.
  std::vector<pilot_fan_out> pilot;
  key_set list_tools;
  key_set json_tools;                 ///< The others that give a value.
  std::shared_ptr<list_store> lists;  ///< With it, list tools are run on the inputs themselves.
  advice_wording word;                ///< For the halts that its warnings foresee.
};

struct estimate {
  demand low;
  demand high;
  bool priced = true;                   ///< Whether every model that may be called has a price.
  saving_mix savings;                   ///< That the figures are for.
  std::optional<saving_advice> advice;  ///< If it is priced.
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

/// Calls nothing. `chunks` has those of the inputs, which are streamed.
/// Throws `input_error` for a machine with too many routes to follow.
[[nodiscard]] estimate estimate_run(const estimate_request& asked, chunk_source& chunks = no_chunks());

}  // namespace mkfan
