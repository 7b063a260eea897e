#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/requests.hpp"

/// What someone who has waited for a run must be told, beside its result.
namespace mkfan {

enum class run_verdict {
  ok,
  failed_branches,  ///< Done, with a failed branch and no limit that tolerates it.
  halted,
  suspended,
  interrupted,
};

[[nodiscard]] run_verdict verdict_on(const outcome& ended, const run_reader& reader);

/// The warnings that the run has gathered. Of those that its start gave, only the ones that bear on the
/// result.
[[nodiscard]] std::vector<std::string> closing_warnings(const run_reader& reader);

/// How much of the input the prefix cache could have kept, if it was off and that is enough to pay.
[[nodiscard]] std::optional<std::int64_t> cacheable_percent(const run_reader& reader);

}  // namespace mkfan
