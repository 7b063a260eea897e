#pragma once

#include "client/launch/launch.hpp"
#include "client/launch/resume.hpp"

/// The API's bodies as the library's requests. The fields are the table's remote options, so none names a
/// file of the server, or widens what its tools may do. Each function throws `input_error` for a field that
/// is unknown or wrong.
namespace mkfan::serving {

/// Empty text counts as `{}`.
[[nodiscard]] value_map parse_body(std::string_view text);

[[nodiscard]] launch_request read_submission(const value_map& body);
[[nodiscard]] cause_filter read_cause_filter(const std::string& only, const std::string& cause);
/// `answer` is left for the caller, who knows where the run wants it.
[[nodiscard]] resume_request read_resume(const value_map& body, const std::string& run, bool redo_failures);
[[nodiscard]] run_limits read_limits(const value_map& body);

}  // namespace mkfan::serving
