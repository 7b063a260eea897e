#pragma once

#include "client/store/run_store.hpp"
#include "client/tables/row_writer.hpp"

/// A run's questions as a table that people fill in.
namespace mkfan {

struct sheet_file {
  std::string path;
  std::string encoding = "UTF-8";  ///< For reading.
};

/// @throws input_error, unless `force`, if the file has rows and is no sheet, or has answers that the run
/// still waits for.
write_summary write_sheet(const run_store& store, const std::string& run, const sheet_file& sheet,
                          bool force);

/// Returns what `answer_taker::finish` does.
/// @throws input_error, before any answer is taken, for a file that cannot be read or is no sheet.
[[nodiscard]] value_map take_sheet(const run_store& store, const std::string& run, const sheet_file& sheet);

}  // namespace mkfan
