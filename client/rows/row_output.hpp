#pragma once

#include "client/rows/row_filter.hpp"

namespace mkfan {

/// Writes the rows as `options` lay them out, or only those with one of the `statuses`. Nothing, and no
/// file, when the run has not reached the first of those fan-outs.
/// @throws input_error when the fan-outs differ in width.
[[nodiscard]] std::optional<write_summary> write_rows(run_reader& reader, const std::string& path,
                                                      const pb::Options& options,
                                                      const std::vector<row_status>& statuses = {});

}  // namespace mkfan
