#include "frontends/http/site.hpp"

#include <spdlog/spdlog.h>

#include <charconv>

#include "base/text.hpp"
#include "client/inspect/branch_document.hpp"
#include "client/inspect/machine_outline.hpp"
#include "client/inspect/summary.hpp"
#include "client/launch/steer.hpp"
#include "client/quality/diff.hpp"
#include "client/quality/score.hpp"
#include "client/review/answer_taker.hpp"
#include "client/rewind/call_forecast.hpp"
#include "client/store/listing.hpp"
#include "client/store/run_status.hpp"
#include "client/store/store_options.hpp"
#include "frontends/http/replies.hpp"
#include "frontends/http/request_body.hpp"
#include "frontends/http/store_metrics.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::serving {
namespace {

constexpr std::size_t failures_named = 100;
constexpr std::uint64_t questions_listed = 1000;

[[noreturn]] void no_route() {
  throw input_error{{.code = "unknown-route",
                     .message = "there is no such route for this method",
                     .remedy = "docs/dashboard.md lists the routes; GET /api/runs is a start"}};
}

std::string required(const web_request& request, const char* name) {
  std::string given = request.parameter(name);
  if (given.empty()) {
    throw input_error{{.code = "bad-usage", .message = fmt::format("the parameter '{}' is missing", name)}};
  }
  return given;
}

std::uint64_t count_in(const web_request& request, const std::string& name, std::uint64_t otherwise) {
  const std::string text = request.parameter(name);
  const char* end = text.data() + text.size();
  std::uint64_t count = otherwise;
  if (const auto read = std::from_chars(text.data(), end, count);
      !text.empty() && (read.ec != std::errc{} || read.ptr != end)) {
    throw input_error{
        {.code = "bad-parameter", .message = fmt::format("'{}' takes a whole number from 0 up", name)}};
  }
  return count;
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
    meter_->write(out);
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
    return json_reply(to_document(forecast_retry(store_, run, request.parameter("only"))));
  }
  if (part == "/score") {
    run_reader own = store_.open(run);
    const score_request asked{required(request, "gold"), request.parameter("field"),
                              request.parameter("state")};
    return json_reply(to_document(score_run(own, asked)));
  }
  if (part == "/diff") {
    const diff_request asked{run, required(request, "with"), request.parameter("key"),
                             request.parameter("field"), request.parameter("state")};
    return json_reply(to_document(diff_runs(store_, asked)));
  }
  if (part == "/review") {
    run_reader own = store_.open(run);
    return json_reply(
        questions_document(own, count_in(request, "offset", 0),
                           std::min(questions_listed, count_in(request, "limit", questions_listed))));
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
    return result(run, request.parameter("trace") != "none");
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
    background_.add(cancel_run(store_, run));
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

web_reply site::result(const std::string& run, bool with_trace) {
  if (!free_downloads_.try_acquire()) {
    return refusal(503, "busy", fmt::format("{} results are being sent already", most_downloads),
                   "ask again in a moment");
  }
  const std::shared_ptr<void> place{nullptr, [this](void*) { free_downloads_.release(); }};
  const auto reader = std::make_shared<run_reader>(store_.open(run));
  if (store_.is_live(*reader)) {
    return refusal(409, "run-is-live", fmt::format("run '{}' is still running", run),
                   "ask again once its status is not `running`");
  }
  const value document = result_of(*reader, outcome_of(*reader), with_trace);
  return {.type = json_type, .stream = [place, reader, document](const text_sink& write) {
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
    run.backends = observed(std::move(run.backends), counted_by(meter_));
  }
  background_.add(std::move(run));
}

value site::snapshot(const std::string& run) {
  return cache_.read(run, [&](run_reader& reader) { return status_document(store_, reader); });
}

}  // namespace mkfan::serving
