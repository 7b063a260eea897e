#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/requests.hpp"

namespace mkfan {

/// A stored call, with the outline of the request that it answered. The pointer is into the task's record.
struct replayed_call {
  call_request asked;
  const pb::Call* answer = nullptr;
};

struct replayed_calls {
  std::vector<replayed_call> calls;
  /// The rest is for an unfinished task.
  std::optional<call_request> next;
  std::optional<frame> standing;
};

/// Renders a task's calls again. It does not ask for a fold's open level, which would read the whole list.
/// `see` is shown each call with its whole request.
[[nodiscard]] replayed_calls replay_calls(
    run_reader& reader, const task_record& record,
    const std::function<void(const call_request&, const pb::Call&)>& see = {});

/// The hash of the program that the task ran under last.
[[nodiscard]] const std::string& program_of(const task_record& record);
/// A program with the paths and the sources of its machines.
[[nodiscard]] pb::Program stored_program(content_reader& content, const std::string& hash);

}  // namespace mkfan
