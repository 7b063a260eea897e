#include "actors/telemetry/span_exporter.hpp"

#include <spdlog/spdlog.h>

#include <charconv>
#include <random>

#include "base/os/thread.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// The longest that a silent collector delays the end of the process.
constexpr duration closing_patience = 2s;
constexpr int most_tries = 3;
constexpr duration first_pause = 500ms;
constexpr duration longest_pause = 60s;

/// The cases that the OTLP specification lets a client repeat.
bool is_worth_another_try(const http_reply& reply) {
  return reply.failure == http_failure::unreachable || reply.failure == http_failure::lost ||
         reply.status == 429 || (reply.status >= 502 && reply.status <= 504);
}

duration pause_after(const http_reply& reply, int tries) {
  const std::string_view asked = reply.header("retry-after");
  std::uint16_t seconds = 0;
  std::from_chars(asked.begin(), asked.end(), seconds);
  std::random_device source;
  const double jitter = std::uniform_real_distribution{0.5, 1.5}(source);
  return std::clamp<duration>(std::chrono::seconds{seconds},
                              from_seconds(to_seconds(first_pause) * tries * jitter), longest_pause);
}

std::string cause_of_loss(const http_reply& reply, const trace_settings& settings) {
  if (reply.status == 415) {
    return fmt::format("HTTP 415: the collector does not take {}; set OTEL_EXPORTER_OTLP_PROTOCOL={}",
                       settings.collector.content_type,
                       settings.sends_protobuf() ? "http/json" : "http/protobuf");
  }
  return reply.failure == http_failure::none ? "HTTP " + std::to_string(reply.status) : reply.cause;
}

}  // namespace

span_exporter::span_exporter(trace_settings settings)
    : settings_{std::move(settings)}, client_{settings_.collector}, thread_{start_thread("otlp", [this] {
        work();
      })} {}

void span_exporter::add(span done) {
  const std::lock_guard lock{mutex_};
  ++added_;
  if (phase_ == phase::open && queue_.size() < settings_.queue_spans) {
    queue_.push_back(std::move(done));
    if (queue_.size() == settings_.batch_spans) {
      changed_.notify_all();
    }
  }
}

void span_exporter::close() {
  std::unique_lock lock{mutex_};
  if (phase_ != phase::open) {
    return;
  }
  phase_ = phase::closing;
  changed_.notify_all();
  changed_.wait_for(lock, closing_patience, [&] { return phase_ == phase::closed; });
  phase_ = phase::closed;
  changed_.notify_all();
  lock.unlock();
  thread_.join();
  lock.lock();
  queue_.clear();
  if (sent_ < added_) {
    spdlog::warn("{} of {} spans did not reach {}", added_ - sent_, added_,
                 public_url(settings_.collector.url));
  }
}

void span_exporter::work() {
  const auto encode = settings_.sends_protobuf() ? otlp_protobuf : otlp_json;
  bool was_failing = false;
  for (std::vector<span> spans = next_batch(); !spans.empty(); spans = next_batch()) {
    const std::optional<std::string> trouble = send(encode(settings_.resource, spans));
    if (!std::exchange(was_failing, trouble.has_value()) && trouble) {
      spdlog::warn("cannot send spans to {}: {}", public_url(settings_.collector.url), *trouble);
    }
    const std::lock_guard lock{mutex_};
    sent_ += trouble ? 0 : spans.size();
  }
}

std::vector<span> span_exporter::next_batch() {
  std::unique_lock lock{mutex_};
  const auto is_due = [&] { return phase_ != phase::open || queue_.size() >= settings_.batch_spans; };
  while (!changed_.wait_for(lock, settings_.batch_delay, is_due) && queue_.empty()) {
  }
  if (queue_.empty() || phase_ == phase::closed) {
    phase_ = phase::closed;
    changed_.notify_all();
    return {};
  }
  const auto end =
      queue_.begin() + static_cast<std::ptrdiff_t>(std::min(queue_.size(), settings_.batch_spans));
  std::vector<span> batch{std::make_move_iterator(queue_.begin()), std::make_move_iterator(end)};
  queue_.erase(queue_.begin(), end);
  return batch;
}

std::optional<std::string> span_exporter::send(const std::string& body) {
  for (int tries = 1;; ++tries) {
    const http_reply reply = post(body);
    if (reply.failure == http_failure::none && reply.status / 100 == 2) {
      return std::nullopt;
    }
    std::unique_lock lock{mutex_};
    if (tries == most_tries || !is_worth_another_try(reply) ||
        changed_.wait_for(lock, pause_after(reply, tries), [&] { return phase_ == phase::closed; })) {
      return cause_of_loss(reply, settings_);
    }
  }
}

http_reply span_exporter::post(const std::string& body) {
  client_.post({.body = body,
                .deadline = std::chrono::milliseconds{to_ms(settings_.timeout)},
                .done = [this](const http_reply& reply) {
                  const std::lock_guard lock{mutex_};
                  reply_ = reply;
                  changed_.notify_all();
                }});
  std::unique_lock lock{mutex_};
  changed_.wait(lock, [&] { return reply_ || phase_ == phase::closed; });
  return std::exchange(reply_, std::nullopt)
      .value_or(http_reply{.failure = http_failure::deadline, .cause = "no reply before mkfan ended"});
}

}  // namespace mkfan
