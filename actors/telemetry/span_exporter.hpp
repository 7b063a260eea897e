#pragma once

#include <condition_variable>
#include <deque>

#include "actors/telemetry/span.hpp"
#include "actors/telemetry/trace_settings.hpp"
#include "workers/http/client.hpp"

namespace mkfan {

/// Sends spans to a collector in batches, from a thread of its own. Thread-safe.
class span_exporter {
public:
  explicit span_exporter(trace_settings settings);
  span_exporter(const span_exporter&) = delete;
  span_exporter& operator=(const span_exporter&) = delete;
  ~span_exporter() { close(); }

  /// Never waits: when the queue is full, the span is dropped and counted.
  void add(span done);
  /// Gives what is queued a moment to leave, and logs how many spans were lost. Later ones are ignored.
  void close();

private:
  enum class phase { open, closing, closed };

  void work();
  [[nodiscard]] std::vector<span> next_batch();
  /// Why the batch was lost; nothing if it was taken.
  [[nodiscard]] std::optional<std::string> send(const std::string& body);
  [[nodiscard]] http_reply post(const std::string& body);

  trace_settings settings_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<span> queue_;
  std::optional<http_reply> reply_;
  phase phase_ = phase::open;
  std::uint64_t added_ = 0;
  std::uint64_t sent_ = 0;
  http_client client_;
  std::thread thread_;
};

}  // namespace mkfan
