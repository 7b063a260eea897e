#include "frontends/http/worker_monitor.hpp"

#include <spdlog/spdlog.h>

namespace mkfan::serving {
namespace {

constexpr std::size_t monitor_threads = 8;
/// A node announces itself at least once a second.
constexpr std::chrono::seconds longest_silence{5};

}  // namespace

worker_monitor::worker_monitor(const std::string& address)
    : server_{parse_address(address, "--metrics"),
              {.answer = [this](const web_request& request) { return answer(request); }},
              monitor_threads} {
  spdlog::info("metrics are at {}/metrics", server_.url());
}

void worker_monitor::hear(const worker_status& echo) {
  const std::lock_guard lock{mutex_};
  status_ = echo;
  heard_until_ = std::chrono::steady_clock::now() + longest_silence;
}

web_reply worker_monitor::answer(const web_request& request) {
  const std::lock_guard lock{mutex_};
  const bool is_heard = std::chrono::steady_clock::now() < heard_until_;
  const bool is_ready = is_heard && !status_.draining;
  if (request.path == "/healthz" || (request.path == "/readyz" && is_ready)) {
    return {.body = "ok\n"};
  }
  if (request.path == "/readyz") {
    return {.status = 503, .body = is_heard ? "draining\n" : "not connected to NATS\n"};
  }
  if (request.path != "/metrics") {
    return {.status = 404, .body = "there are /metrics, /healthz and /readyz\n"};
  }
  exposition out;
  out.gauge("worker_ready", "1 while the worker is connected and not draining.").sample(is_ready);
  out.gauge("worker_slots", "The most calls that the worker has in flight.").sample(status_.slots);
  out.gauge("worker_slots_busy", "Its slots that are in use.").sample(status_.busy);
  out.gauge("worker_runs", "The runs that it supervises.").sample(status_.runs.size());
  out.counter("worker_done_total", "Work that it has finished.").sample(status_.done);
  meter_->write(out);
  return out.reply();
}

}  // namespace mkfan::serving
