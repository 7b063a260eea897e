#pragma once

#include "client/store/start.hpp"

namespace mkfan {

/// Chooses the failures whose error or cause contains `text`, or with `is_whole`, is that.
struct cause_filter {
  std::string text;
  bool is_whole = false;
};

/// What is to be different when a stopped or finished run goes on.
struct rewind_request {
  run_rules rules;
  std::optional<std::int64_t> cost_budget;  ///< The language's own.
  std::vector<host_input> inputs;           ///< For the innermost machine that has stopped between states.
  bool redo_failures = false;
  cause_filter only;
  bool force = false;  ///< Goes on without an answer, and repeats tools that have had their effect.
};

struct rewind_plan {
  pb::Group root;            ///< Opening it starts a new generation of the run.
  std::uint64_t redone = 0;  ///< Failed branches, at any depth.
};

/// Plans a new top group that keeps all the paid work it can. Each task that must change keeps its history
/// up to the first answer that must, and is told how to fill that group again: with the rows that are kept,
/// and with such a past for each of the others. It stores those seeds, and appends nothing.
/// @throws input_error for a question left unanswered, or an effectful tool that would run again.
[[nodiscard]] rewind_plan plan_rewind(run_reader& reader, const rewind_request& request,
                                      content_writer& content);

/// @throws input_error if the request names a cause that no failed branch has.
void require_chosen_failure(const rewind_plan& planned, const rewind_request& request,
                            const run_reader& reader);

}  // namespace mkfan
