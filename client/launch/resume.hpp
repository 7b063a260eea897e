#pragma once

#include "client/launch/backends.hpp"
#include "client/launch/followed_run.hpp"
#include "client/options/run_options.hpp"
#include "client/rewind/rewind.hpp"

namespace mkfan {

struct resume_request {
  std::string run;
  run_options options;  ///< Those that were not given keep their earlier values.
  std::string machine;  ///< A corrected machine, for all that is still to run.
  bool redo_failures = false;
  cause_filter only;
  bool force = false;
  std::optional<value> answer;  ///< To the question that the run waits with,
  std::string question_id;      ///< which must be this one, if it is given.
  /// A limit that lets nothing more be done is then an error. Otherwise it is a warning, and the run ends as
  /// that limit has it.
  bool needs_room = false;
};

/// Makes a stopped run go on, or with `redo_failures`, redo its failed branches. A run that has nothing left
/// to do stays as it is. @throws input_error before anything has changed.
[[nodiscard]] launched_run resume_run(const resume_request& asked, const run_store& store,
                                      const warning_sink& warn);

}  // namespace mkfan
