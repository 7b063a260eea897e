#include "client/launch/checkpoint.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "base/files/atomic_file.hpp"
#include "base/files/files.hpp"
#include "base/hash.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/launch/launch.hpp"
#include "client/launch/program_builder.hpp"
#include "runtime/interpreter/frame_document.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::int64_t checkpoint_format = 1;
/// A checkpoint holds the whole context, lists included.
constexpr std::size_t most_checkpoint_bytes = 1U << 30;

[[noreturn]] void refuse_checkpoint(const std::string& path, std::string message, advice remedy) {
  throw input_error{{.code = "bad-checkpoint",
                     .where = {path},
                     .message = std::move(message),
                     .remedy = std::move(remedy)}};
}

value read_checkpoint(const std::string& path) {
  const std::string bytes = read_document(path, most_checkpoint_bytes);
  const auto document =
      parse_input_json(std::string_view{bytes}.substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
  const advice remedy = advise("name-checkpoint");
  if (!document) {
    refuse_checkpoint(
        path, fmt::format("not JSON at byte {}: {}", document.error().offset, document.error().message),
        remedy);
  }
  const std::int64_t format = (*document)["format"].integer_or(0);
  if (format > checkpoint_format) {
    refuse_checkpoint(
        path,
        fmt::format("it has checkpoint format {}, and this mkfan reads format {}", format, checkpoint_format),
        "upgrade mkfan");
  }
  if (format != checkpoint_format || (*document)["frames"].items().empty()) {
    refuse_checkpoint(path, "not a checkpoint: it lacks `format` or `frames`", remedy);
  }
  for (const value& each : (*document)["frames"].items()) {
    if (each["machine"].text().empty() || each["state"].text().empty() || each["ctx"].if_map() == nullptr) {
      refuse_checkpoint(path, "not a checkpoint: a frame lacks `machine`, `state` or `ctx`", remedy);
    }
  }
  return *document;
}

/// The fields before `frames`, of a checkpoint as `write_checkpoint` lays it out; null for any other file.
/// They are enough to find its run, and spare reading a million rows that the store has already.
value read_heading(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::is_regular_file(path, unknown)) {
    return {};
  }
  std::string start(64 << 10, '\0');
  std::ifstream{path, std::ios::binary}.read(start.data(), std::ssize(start));
  const std::size_t frames = start.find(",\n  \"frames\": [");
  const value heading = frames == std::string::npos
                            ? value{}
                            : parse_input_json(start.substr(0, frames) + "}").value_or(value{});
  return heading["format"].integer_or(0) == checkpoint_format && heading["mkfan"].truthy() ? heading
                                                                                           : value{};
}

value heading_or_whole(const std::string& path) {
  const value heading = read_heading(path);
  return heading.is_null() ? read_checkpoint(path) : heading;
}

/// The run that the checkpoint names, unless it has since gone on to another end.
std::optional<run_reader> run_behind(const value& saved, const run_store& store) {
  const value& link = saved["mkfan"];
  std::optional<run_reader> run = store.find(link["run"].text());
  const bool is_same = run && std::to_string(run->head().manifest().uid()) == link["uid"].text() &&
                       (!run->head().has_root() ||
                        run->head().last_group() == static_cast<std::uint64_t>(link["group"].integer_or(0)));
  return is_same ? std::move(run) : std::nullopt;
}

/// mklang saves the path as it was typed.
std::string machine_path(const value& saved, const std::string& checkpoint) {
  const std::filesystem::path typed = saved["machine_path"].text();
  const std::filesystem::path beside = std::filesystem::path{checkpoint}.parent_path() / typed;
  return std::filesystem::exists(typed) || !std::filesystem::exists(beside) ? typed : beside;
}

void require_unchanged(const value& saved, const resume_request& request, const std::string& path,
                       const std::string& source) {
  const std::string& then = saved["machine_sha256"].text();
  if (!request.force && !then.empty() && sha256(source) != then) {
    refuse_checkpoint(request.run,
                      fmt::format("the machine {} has changed since the checkpoint was written", path),
                      advise("machine-changed"));
  }
}

std::vector<frame> restore_frames(const value& saved, const resume_request& request,
                                  const loaded_machines& machines) {
  std::vector<frame> frames;
  for (const value& each : saved["frames"].items()) {
    const frame& restored = frames.emplace_back(frame_from_document(each));
    const auto file = std::find_if(machines.files.begin(), machines.files.end(),
                                   [&](const machine_file& known) { return known.name == restored.machine; });
    if (file == machines.files.end() || !file->document["states"].entries().contains(restored.state) ||
        frames.front().machine != machines.top) {
      refuse_checkpoint(request.run,
                        fmt::format("it stands at state '{}' of machine '{}', which {} does not lead to",
                                    restored.state, restored.machine, machines.files.front().path),
                        advise("name-own-machine"));
    }
  }
  frames.back().take_inputs(request.options.values);
  frames.back().waiting_for.reset();
  return frames;
}

}  // namespace

void write_checkpoint(const std::string& path, run_reader& reader, const std::string& reason) {
  const pb::Head& head = reader.head();
  const pb::Program::Machine top = stored_program(reader).machines(0);
  value_list frames;
  for (const frame& each : stopped_frames(reader)) {
    frames.push_back(frame_to_document(each));
  }
  const open_group* unfinished = leading_group(reader.state());
  const value cost_budget = head.options().has_cost_budget() ? value{head.options().cost_budget()}
                            : head.limits().has_max_tokens() ? value{head.limits().max_tokens()}
                                                             : value{};
  const value document = value_map{
      {"format", checkpoint_format},
      {"mklang_version", "1.4.0"},
      {"created", iso_time(reader.run().updated_ms)},
      {"machine", top.name()},
      {"machine_path", top.path()},
      {"machine_sha256", sha256(top.source())},
      {"reason", reason},
      {"cost_budget", cost_budget},
      {"hitl", head.options().rules().suspend_on_escalate()},
      {"mkfan", value_map{{"run", reader.id()},
                          {"uid", std::to_string(head.manifest().uid())},
                          {"group", head.last_group()},
                          {"auto_budget", head.options().rules().auto_budget()},
                          {"needs_run", std::ranges::any_of(head.manifest().inputs(),
                                                            &pb::Manifest::Input::has_attachments)},
                          {"finished_branches", unfinished != nullptr ? unfinished->finished_count() : 0}}},
      {"frames", std::move(frames)}};
  atomic_file file{path, 0600};
  stream_json(document, reader.content(), 2, [&](std::string_view piece) { file.write(piece); });
  file.write("\n");
  file.commit();
}

bool is_checkpoint_of(run_reader& reader, const std::string& path) try {
  return heading_or_whole(path)["mkfan"]["uid"].text() == std::to_string(reader.head().manifest().uid());
} catch (const input_error&) {
  return false;
}

launched_run resume_checkpoint(resume_request request, const run_store& store, const warning_sink& warn) {
  value saved = heading_or_whole(request.run);
  run_options& options = request.options;
  if (options.checkpoint.empty()) {
    options.checkpoint = request.run;
  }
  const std::string path = request.machine.empty() ? machine_path(saved, request.run) : request.machine;
  if (const std::optional<run_reader> run = run_behind(saved, store)) {
    if (std::filesystem::is_regular_file(path) &&
        sha256(read_document(path)) != saved["machine_sha256"].text()) {
      require_unchanged(saved, request, path, read_document(path));
      request.machine = path;
    }
    request.run = run->id();
    return resume_run(request, store, warn);
  }
  if (saved["mkfan"]["needs_run"].truthy()) {
    refuse_checkpoint(
        request.run,
        fmt::format(
            "run '{}' is not here as it was saved, and only it has the input's pictures and unreadable files",
            saved["mkfan"]["run"].text()),
        advise("name-own-store"));
  }
  if (saved["frames"].is_null()) {
    saved = read_checkpoint(request.run);
  }
  if (const std::int64_t lost = saved["mkfan"]["finished_branches"].integer_or(0); lost > 0) {
    warn({.level = severity::warning,
          .code = "buys-again",
          .where = {request.run},
          .message = fmt::format(
              "run '{}' is not here as it was saved, so {} finished branches will be bought again",
              saved["mkfan"]["run"].text(), lost),
          .remedy = advise("name-own-store")});
  }
  options.hitl = options.hitl || saved["hitl"].truthy();
  if (!options.budget && saved["mkfan"]["auto_budget"].truthy()) {
    options.budget = step_budget{};
  }
  if (const std::int64_t* cap = saved["cost_budget"].if_integer(); cap != nullptr && !options.max_tokens) {
    options.max_tokens = *cap;
  }
  const bool is_file = !request.machine.empty() || std::filesystem::exists(path);
  launch_request fresh{load_machines(is_file ? path : saved["machine"].text(), options.strict), options};
  require_unchanged(saved, request, path, fresh.machines.files.front().source);
  fresh.frames = restore_frames(saved, request, fresh.machines);
  return launch(fresh, store, warn);
}

}  // namespace mkfan
