#pragma once

#include <string>

namespace mkfan {

/// Sends spdlog's default logger to stderr, one line a record, as safe text or as JSON
/// `{time, level, message, run, branch}`. On an `interactive` terminal a record takes the place of a progress
/// bar. Call it before any thread starts.
void start_logging(const std::string& level, bool as_json, bool interactive);

}  // namespace mkfan
