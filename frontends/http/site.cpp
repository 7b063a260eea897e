#include "frontends/http/site.hpp"

#include <spdlog/spdlog.h>

#include "base/text.hpp"
#include "client/inspect/branch_document.hpp"
#include "client/inspect/machine_outline.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/steer.hpp"
#include "client/quality/diff.hpp"
#include "client/quality/score.hpp"
#include "client/review/answer_taker.hpp"
#include "client/rewind/call_forecast.hpp"
#include "client/store/file_status.hpp"
#include "client/store/listing.hpp"
#include "client/store/run_status.hpp"
#include "client/store/store_options.hpp"
#include "frontends/http/replies.hpp"
#include "frontends/http/request_body.hpp"
#include "frontends/http/row_routes.hpp"
#include "frontends/http/store_metrics.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::serving {
namespace {

constexpr std::size_t failures_named = 100;
constexpr std::uint64_t questions_listed = 1000;
constexpr std::uint64_t changes_listed = 1000;

[[noreturn]] void no_route() {
  throw input_error{{.code = "unknown-route",
                     .message = "there is no such route for this method",
                     .remedy = "docs/dashboard.md lists the routes; GET /api/runs is a start"}};
}

void log_warning(const diagnostic& finding) {
  spdlog::warn("{}", to_string(finding, command_line_wording));
}

web_reply dashboard_file(const std::string& path) {
  static const std::map<std::string_view, std::string> types{
      {".html", "text/html"}, {".css", "text/css"}, {".js", "text/javascript"}, {".svg", "image/svg+xml"}};
  for (const embedded_file& file : dashboard_files()) {
    if ((path == "/" ? "/index.html" : path) == "/" + std::string{file.name}) {
      return {.type = types.at(file.name.substr(file.name.rfind('.'))) + "; charset=utf-8",
              .body = std::string{file.content}};
    }
  }
  no_route();
}

}  // namespace

web_reply site::answer(const web_request& request) {
  constexpr std::string_view runs_prefix = "/api/runs/";
  const bool is_get = request.method == "GET";
  if (!is_get && request.method != "POST") {
    no_route();
  }
  if (request.path.starts_with("/api/") || request.path == "/metrics") {
    require_connection(store_);
  }
  if (request.path.starts_with(runs_prefix)) {
    const std::string rest = request.path.substr(runs_prefix.size());
    const std::string run = rest.substr(0, rest.find('/'));
    const std::string part = rest.substr(run.size());
    return is_get ? get_of_run(run, part, request) : post_to_run(run, part, parse_body(request.body));
  }
  if (!is_get && request.path != "/api/runs") {
    no_route();
  }
  return is_get ? get(request) : submit(parse_body(request.body));
}

web_reply site::get(const web_request& request) {
  if (request.path == "/healthz") {
    return {.body = "ok\n"};
  }
  if (request.path == "/readyz") {
    require_reachable(store_);
    return {.body = "ok\n"};
  }
  if (request.path == "/metrics") {
    exposition out;
    write_store_metrics(out, list_figures(store_), list_workers(store_));
    commons_.meter->write(out);
    return out.reply();
  }
  if (request.path == "/api/runs") {
    return json_reply(list_runs(store_));
  }
  if (request.path == "/api/workers") {
    return json_reply(workers_document(list_workers_and_lost(store_)));
  }
  return dashboard_file(request.path);
}

web_reply site::get_of_run(const std::string& run, const std::string& part, const web_request& request) {
  const auto read = [&](const run_cache::reading& look) { return json_reply(cache_.read(run, look)); };
  if (part.empty()) {
    return json_reply(snapshot(run));
  }
  if (part == "/trace") {
    return read([&](run_reader& reader) { return branch_document(reader, request.parameter("branch")); });
  }
  if (part == "/machine") {
    return read([&](run_reader& reader) { return machine_outline(reader, request.parameter("name")); });
  }
  if (part == "/failures") {
    run_reader own = store_.open(run);  // It reads every failed row, and must not hold up other viewers.
    return json_reply(failures_document(own, failures_named));
  }
  if (part == "/forecast") {
    const cause_filter only = read_cause_filter(request.parameter("only"), request.parameter("cause"));
    return json_reply(to_document(forecast_retry(store_, run, only)));
  }
  if (part == "/score") {
    run_reader own = store_.open(run);
    const score_request asked{request.required("gold"), request.parameter("field"),
                              request.parameter("state")};
    return json_reply(to_document(score_run(own, asked)));
  }
  if (part == "/diff") {
    return diff(run, request);
  }
  if (part == "/review") {
    run_reader own = store_.open(run);
    return json_reply(
        questions_document(own, request.count("offset", 0),
                           std::min(questions_listed, request.count("limit", questions_listed))));
  }
  if (part == "/picture") {
    run_reader own = store_.open(run);
    const stored_picture found = picture_of(own, request.parameter("hash"));
    return {.type = found.media_type, .body = *found.bytes};
  }
  if (part == "/map") {
    return json_reply(cache_.map_of(run, request.parameter("group")));
  }
  if (part == "/timeline") {
    return json_reply(cache_.timeline_of(run));
  }
  if (part == "/result") {
    return download([&] { return result(run, request.parameter("trace") != "none"); });
  }
  if (part == "/export") {
    return download([&] { return get_export(commons_.rows, run, request); });
  }
  if (part == "/rows") {
    return get_rows(commons_.rows, run, request);
  }
  if (part == "/labels") {
    return get_labels(commons_.rows, run, request);
  }
  if (part == "/files") {
    return read([&](run_reader& reader) { return files_document(store_, reader); });
  }
  no_route();
}

web_reply site::post_to_run(const std::string& run, const std::string& action, const value_map& body) {
  if (action == "/review") {
    return json_reply(take_answers(store_, run, body["answers"]));
  }
  if (action == "/pause") {
    pause_run(store_, run);
  } else if (action == "/cancel") {
    commons_.background.add(cancel_run(store_, run));
  } else if (action == "/tune") {
    tune_run(store_, run, read_limits(body));
  } else if (action == "/resume" || action == "/retry") {
    drive(resume_run(read_resume(body, run, action == "/retry"), store_, log_warning));
  } else {
    no_route();
  }
  spdlog::info("run {}: asked to {}", run, action.substr(1));
  return json_reply(snapshot(run), 202);
}

web_reply site::download(const std::function<web_reply()>& make) {
  if (!commons_.free_downloads.try_acquire()) {
    return refusal(503, "busy",
                   fmt::format("{} downloads are being sent already", site_commons::most_downloads),
                   "ask again in a moment");
  }
  const std::shared_ptr<void> place{nullptr, [this](void*) { commons_.free_downloads.release(); }};
  web_reply reply = make();
  if (reply.stream) {
    reply.stream = [place, stream = std::move(reply.stream)](const text_sink& write) { stream(write); };
  }
  return reply;
}

web_reply site::diff(const std::string& run, const web_request& request) {
  const diff_request asked{.a = run,
                           .b = request.required("with"),
                           .key = request.parameter("key"),
                           .field = request.parameter("field"),
                           .state = request.parameter("state"),
                           .listed = std::min(changes_listed, request.count("limit", 0)),
                           .skipped = request.count("offset", 0)};
  const run_diff found = diff_runs(store_, asked);
  value_map document = to_document(found);
  if (asked.listed > 0) {
    document.set("changes", found.changes);
  }
  return json_reply(document);
}

web_reply site::result(const std::string& run, bool with_trace) {
  const auto reader = std::make_shared<run_reader>(store_.open(run));
  if (store_.is_live(*reader)) {
    return refusal(409, "run-is-live", fmt::format("run '{}' is still running", run),
                   "ask again once its status is not `running`");
  }
  const value document = result_of(*reader, outcome_of(*reader), with_trace);
  return {.type = json_type, .stream = [reader, document](const text_sink& write) {
            stream_json(document, reader->content(), 0, write);
          }};
}

web_reply site::submit(const value_map& body) {
  launched_run run = launch(read_submission(body), store_, log_warning);
  const std::string id = run.id;
  drive(std::move(run));
  spdlog::info("run {}: submitted", id);
  return json_reply(snapshot(id), 202);
}

void site::drive(launched_run run) {
  if (run.backends) {
    run.backends = observed(std::move(run.backends), counted_by(commons_.meter));
  }
  commons_.background.add(std::move(run));
}

value site::snapshot(const std::string& run) {
  return cache_.read(run, [&](run_reader& reader) { return status_document(store_, reader); });
}

}  // namespace mkfan::serving
