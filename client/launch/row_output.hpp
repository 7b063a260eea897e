#pragma once

#include "client/inspect/run_reader.hpp"
#include "client/tables/row_writer.hpp"

namespace mkfan {

/// The table that a fan-out's rows were read from.
[[nodiscard]] table_origin origin_of(const pb::Group& fan_out, const pb::Manifest& manifest);

/// The fan-outs whose rows the options ask for. An empty name stands for the run's first.
[[nodiscard]] std::vector<std::string> exported_states(const pb::Options& options);

/// Writes the rows as `options` lay them out, or only those with one of the `statuses`. Nothing, and no
/// file, when the run has not reached the first of those fan-outs. A later one that it has not reached is
/// pending.
/// @throws input_error when the fan-outs differ in width.
[[nodiscard]] std::optional<write_summary> write_rows(run_reader& reader, const std::string& path,
                                                      const pb::Options& options,
                                                      const std::vector<row_status>& statuses = {});

}  // namespace mkfan
