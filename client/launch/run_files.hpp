#pragma once

#include "base/diagnostic.hpp"
#include "client/options/run_options.hpp"
#include "client/store/file_records.hpp"
#include "client/store/run_store.hpp"
#include "client/tables/row_writer.hpp"

/// The output and the checkpoint of a run. A flag permits replacing the file that it names. A path that the
/// run only remembers permits replacing what the run wrote, or what was there when the flag was given.
namespace mkfan {

/// What becomes of the paths that a run was given by earlier commands.
enum class earlier_paths { keep, ignore };

struct written_files {
  std::string checkpoint;  ///< Empty if none was written.
  std::string output;      ///< Likewise.
  write_summary contents;
  std::vector<diagnostic> findings;  ///< Why a file was left as it is. An error fails the command.
};

/// Records what a command that has started or resumed the run has read, and that the run may replace
/// what is now at the paths of `files`.
void record_files(const run_store& store, const std::string& run, const output_options& files,
                  const std::vector<std::string>& sources);

/// For an output that has rows, of a run that was given no list.
[[nodiscard]] diagnostic rows_at_stake(const std::string& output);

class run_files {
public:
  run_files(const run_store& store, run_reader& reader, output_options given,
            earlier_paths earlier = earlier_paths::keep);

  /// Whether the printed result is to have the trace.
  [[nodiscard]] bool with_trace() const { return !options_.omit_trace(); }

  /// @throws input_error if a file could not be written, or the machines have no such fan-out.
  void check_writable() const;
  /// @throws input_error if a file that is due is among the run's sources, or may not be replaced.
  void check() const;
  /// The same for a run that is about to go on, and may suspend again.
  void check_before_resuming(const std::vector<std::string>& new_sources) const;
  /// Writes those that are due, each whole or not at all. @pre The run is not live.
  [[nodiscard]] written_files write() const;
  /// Writes the output alone, with the rows as they stand, or only those with one of the `statuses`.
  [[nodiscard]] written_files write_output(const std::vector<row_status>& statuses = {}) const;

private:
  struct target;

  [[nodiscard]] std::vector<std::string> known_sources() const;
  [[nodiscard]] target output() const;
  [[nodiscard]] target checkpoint() const;
  [[nodiscard]] std::optional<diagnostic> objection(const target& file) const;
  [[nodiscard]] std::optional<diagnostic> lack_of_rows() const;
  void require_replaceable(const target& file) const;
  /// Calls `write` unless there is an objection, which it returns, and records how that went.
  std::optional<diagnostic> replace(const target& file, std::optional<diagnostic> objected, bool is_whole,
                                    const std::function<void()>& write) const;
  void record(const target& file, const file_attempt& made) const;

  run_reader& reader_;
  file_records records_;
  output_options given_;
  pb::Options options_;
};

}  // namespace mkfan
