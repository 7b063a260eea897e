#include "client/launch/run_files.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <filesystem>

#include "base/files/files.hpp"
#include "base/files/fingerprint.hpp"
#include "base/files/temporary_folder.hpp"
#include "base/os/host_name.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/checkpoint.hpp"
#include "client/launch/program_builder.hpp"
#include "client/launch/sources.hpp"
#include "client/launch/stored_options.hpp"
#include "client/rows/row_output.hpp"
#include "client/store/file_status.hpp"
#include "client/tables/row_writer.hpp"

namespace mkfan {
namespace {

void permit_replacing(const file_records& records, const std::string& path) {
  if (const std::optional<std::string> content = fingerprint(path)) {
    records.set_replaceable(real_path(path), *content);
  }
}

/// Whether the file holds just what the run would write now.
bool is_current_output(run_reader& reader, const std::string& path) {
  const temporary_folder scratch;
  const std::string fresh = scratch.path() / std::filesystem::path{path}.filename();
  return write_rows(reader, fresh, reader.head().options()) && fingerprint(fresh) == fingerprint(path);
}

}  // namespace

void record_files(const run_store& store, const std::string& run, const output_options& files,
                  const std::vector<std::string>& sources) {
  const file_records records{store.ports().keys, run};
  permit_replacing(records, files.output);
  permit_replacing(records, files.checkpoint);
  records.add_sources(sources);
}

diagnostic rows_at_stake(const std::string& output) {
  return {.code = "no-list",
          .where = {output},
          .message = "this file has rows and the run was given no list, so it is not replaced",
          .remedy = advise("give-list")};
}

struct run_files::target {
  const char* option;
  std::string path;
  std::string remembered;  ///< The run's own path for it, which this command's may differ from.
  bool is_given;
  /// Tells the run's own file when no record does: its process died between the two, or kept none.
  bool (*is_own)(run_reader& reader, const std::string& path);
};

run_files::run_files(const run_store& store, run_reader& reader, output_options given, earlier_paths earlier)
    : reader_{reader},
      records_{store.ports().keys, reader.id()},
      given_{std::move(given)},
      options_{reader.head().options()} {
  if (earlier == earlier_paths::ignore) {
    options_.clear_output();
    options_.clear_checkpoint();
  }
  apply_output_options(given_, options_);
}

void run_files::check_writable() const {
  check_outputs(options_, stored_program(reader_));
}

void run_files::check() const {
  require_sources_spared(options_, known_sources());
  require_replaceable(output());
  if (standing_of(reader_, false).status == run_status::suspended) {
    require_replaceable(checkpoint());
  }
}

void run_files::check_before_resuming(const std::vector<std::string>& new_sources) const {
  require_sources_spared(options_, known_sources());
  require_sources_spared(options_, new_sources);
  require_replaceable(output());
  require_replaceable(checkpoint());
}

written_files run_files::write() const {
  const run_standing standing = standing_of(reader_, false);
  const bool is_due = standing.status == run_status::suspended && !options_.checkpoint().empty();
  const std::optional<diagnostic> objected =
      is_due ? replace(checkpoint(), objection(checkpoint()), true,
                       [&] { write_checkpoint(options_.checkpoint(), reader_, standing.error); })
             : std::nullopt;
  written_files written = write_output();
  written.checkpoint = is_due && !objected ? options_.checkpoint() : "";
  if (objected) {
    written.findings.insert(written.findings.begin(), *objected);
  }
  return written;
}

written_files run_files::write_output(const std::vector<row_status>& statuses) const {
  if (options_.output().empty()) {
    return {};
  }
  std::optional<diagnostic> objected = lack_of_rows();
  write_summary contents;
  objected = replace(output(), objected ? objected : objection(output()), statuses.empty(),
                     [&] { contents = write_rows(reader_, options_.output(), options_, statuses).value(); });
  return objected ? written_files{.findings = {*objected}}
                  : written_files{.output = options_.output(), .contents = contents};
}

std::vector<std::string> run_files::known_sources() const {
  std::vector<std::string> sources = records_.sources();
  if (sources.empty()) {  // The journal names some, if only as they were typed.
    sources.push_back(options_.config());
    const pb::Program code = stored_program(reader_);
    for (const pb::Program::Machine& each : code.machines()) {
      sources.push_back(each.path());
    }
  }
  return sources;
}

run_files::target run_files::output() const {
  return {"output", options_.output(), reader_.head().options().output(), !given_.output.empty(),
          is_current_output};
}

run_files::target run_files::checkpoint() const {
  return {"checkpoint", options_.checkpoint(), reader_.head().options().checkpoint(),
          !given_.checkpoint.empty(), is_checkpoint_of};
}

std::optional<diagnostic> run_files::objection(const target& file) const {
  if (std::error_code unknown; file.is_given || !std::filesystem::exists(file.path, unknown)) {
    return std::nullopt;
  }
  const std::optional<std::string> content = fingerprint(file.path);
  if (content && (content == records_.replaceable(real_path(file.path)) || file.is_own(reader_, file.path))) {
    return std::nullopt;
  }
  return diagnostic{
      .code = "file-changed",
      .where = {file.path},
      .message = fmt::format("this is not the file that run '{}' wrote, so it is not replaced", reader_.id()),
      .remedy = advise("replace-file", {{"option", file.option}, {"path", file.path}})};
}

std::optional<diagnostic> run_files::lack_of_rows() const {
  const std::string& path = options_.output();
  const std::optional<group_view> fan_out = reader_.top_fan_out(exported_states(options_).front());
  if (!fan_out) {
    // After a run that is done, earlier rows would be taken for its own.
    const bool misleads = standing_of(reader_, false).status == run_status::done && has_rows(path);
    return diagnostic{.level = misleads ? severity::error : severity::warning,
                      .code = "no-fan-out",
                      .message = path + " was not written: the run has not reached that fan-out",
                      .remedy = misleads ? "the rows in that file are from an earlier run; remove it" : ""};
  }
  if (fan_out->header().width() == 0 && reader_.head().manifest().inputs().empty() && has_rows(path)) {
    return rows_at_stake(path);
  }
  return std::nullopt;
}

void run_files::require_replaceable(const target& file) const {
  if (std::optional<diagnostic> finding = objection(file)) {
    throw input_error{*std::move(finding)};
  }
}

std::optional<diagnostic> run_files::replace(const target& file, std::optional<diagnostic> objected,
                                             bool is_whole, const std::function<void()>& write) const {
  file_attempt made{file.path, host_name(), is_whole ? content_version(reader_) : "",
                    objected ? objected->message : ""};
  try {
    if (!objected) {
      write();
    }
  } catch (const std::exception& cause) {
    made.error = cause.what();
    record(file, made);
    throw;
  }
  record(file, made);
  return objected;
}

void run_files::record(const target& file, const file_attempt& made) const {
  try {
    if (made.error.empty()) {
      permit_replacing(records_, file.path);
    }
    if (file.path == file.remembered) {
      records_.set_last_attempt(file.option, made);
    }
  } catch (const store_error& cause) {  // A store that is full, or only for reading, still gives its rows.
    spdlog::info("no record is kept of {}: {}", file.path, cause.what());
  }
}

}  // namespace mkfan
