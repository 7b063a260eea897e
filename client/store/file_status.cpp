#include "client/store/file_status.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/os/host_name.hpp"
#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/file_records.hpp"
#include "wire/journal/questions.hpp"

namespace mkfan {
namespace {

const char* status_of(const file_attempt& last, const std::string& version) {
  if (last.version != version) {
    return "stale";
  }
  if (!last.error.empty()) {
    return "failed";
  }
  std::error_code unknown;
  return last.host != host_name() || std::filesystem::exists(last.path, unknown) ? "current" : "stale";
}

}  // namespace

std::string content_version(run_reader& reader) {
  // Between two rewinds, each of which opens a new top group, rows only finish or start and stop waiting.
  const pb::Tally totals = reader.state().totals();
  return fmt::format("{} {} {} {} {} {}", reader.root().header().id(), totals.top_total(), totals.top_ok(),
                     totals.top_failed(), count_waiting_rows(reader.state()),
                     reader.state().money().billed().replies());
}

value_list files_document(const run_store& store, run_reader& reader) {
  const bool is_suspended = standing_of(reader, store.is_live(reader)).status == run_status::suspended;
  const pb::Options& options = reader.head().options();
  const file_records records{store.ports().keys, reader.id()};
  value_list files;
  const auto add = [&](const std::string& option, const std::string& path) {
    // A run that goes on from another computer forgets its paths, and the files that it left are then stale.
    file_attempt last = records.last_attempt(option).value_or(file_attempt{});
    if (!path.empty() && path != last.path) {
      last = {path, options.host()};
    }
    if (!last.path.empty()) {
      const std::string_view status = status_of(last, content_version(reader));
      files.emplace_back(
          value_map{{"option", option},
                    {"path", to_valid_utf8(last.path)},
                    {"host", to_valid_utf8(last.host)},
                    {"status", status},
                    {"error", status == "failed" ? value{to_valid_utf8(last.error)} : value{}}});
    }
  };
  add("output", options.output());
  if (is_suspended) {
    add("checkpoint", options.checkpoint());
  }
  return files;
}

}  // namespace mkfan
