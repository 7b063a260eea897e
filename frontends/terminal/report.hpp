#pragma once

#include "client/launch/run_files.hpp"
#include "frontends/terminal/exit_code.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// Writes the files of a run that is not live, prints its result, and gives its exit code.
[[nodiscard]] exit_code report_run(run_reader& reader, const run_files& files, terminal& term);

/// Says what was written. False if a file that was due could not be.
[[nodiscard]] bool explain_files(const written_files& written, terminal& term);

/// `1,999 ok, 1 failed · 30,000 tokens · $0.42`, from a snapshot.
[[nodiscard]] std::string spending_line(const value& snapshot);
/// `$3.10 by packing, $0.40 by batches`, or nothing.
[[nodiscard]] std::string savings_text(const value& snapshot);
/// One of a snapshot's `batches`, on a line that is not yet safe for a terminal.
[[nodiscard]] std::string batch_text(const value& batch);
/// A snapshot's failure groups, a line each and one for its hint.
[[nodiscard]] std::string failure_lines(const value& snapshot, palette paint);
[[nodiscard]] style style_of_status(std::string_view status);

}  // namespace mkfan
