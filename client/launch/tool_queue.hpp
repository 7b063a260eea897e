#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "actors/worker/backend_factory.hpp"

namespace mkfan {

/// A tool call that waits for the front end, which may have to ask the user first.
struct queued_tool_call {
  tool_call call;
  std::shared_ptr<list_store> chunks;
  call_handler done;
  bool effectful = true;
  std::shared_ptr<tool_backend> configured;  ///< Where it would have gone.
};

/// A run's usual backends, except that each tool call is left here to be collected. Thread-safe.
class tool_queue final : public backend_factory, public std::enable_shared_from_this<tool_queue> {
public:
  /// `on_call` runs on any thread, and must not block.
  tool_queue(std::shared_ptr<backend_factory> usual, std::function<void()> on_call)
      : usual_{std::move(usual)}, on_call_{std::move(on_call)} {}

  [[nodiscard]] tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override;
  /// The one that has waited longest.
  [[nodiscard]] std::optional<queued_tool_call> collect();

private:
  class backend;

  std::shared_ptr<backend_factory> usual_;
  std::function<void()> on_call_;
  std::mutex mutex_;
  std::deque<queued_tool_call> waiting_;
};

}  // namespace mkfan
