#pragma once

#include "actors/telemetry/span.hpp"
#include "actors/worker/effects.hpp"

/// Branches and calls as OpenTelemetry's conventions for generative AI describe them. Pure.
namespace mkfan {

/// One execution of a branch, which is one trace. Every node derives the same ids for it.
struct traced_branch {
  std::shared_ptr<const working::group_brief> group;
  std::uint64_t index = 0;
  std::uint64_t identity = 0;
  instant start{0};
  bool with_content = false;
};

/// The same for one execution on every node, and spread evenly.
[[nodiscard]] std::uint64_t identity_of(const working::start_branch& started);

/// `error` is nothing for a branch that is done.
[[nodiscard]] span branch_span(const traced_branch& branch, const std::optional<std::string>& error,
                               instant end);
/// One attempt at a call to a model, a tool or a hook, as it starts.
[[nodiscard]] span attempt_span(const traced_branch& branch, const working::attempt& made, instant start);
[[nodiscard]] span finished(span attempt, const call_result& result, instant end, bool with_content);

}  // namespace mkfan
