#pragma once

#include <deque>
#include <mutex>

#include "actors/worker/backend_factory.hpp"

namespace mkfan {

/// A tool call that waits for the console's own thread, which may have to ask the user first.
struct errand {
  tool_call call;
  std::shared_ptr<chunk_source> chunks;
  call_handler done;
  bool effectful = true;
  std::shared_ptr<tool_backend> configured;  ///< Where it would have gone.
};

/// A run's usual backends, except that each tool call is left here to be collected. Thread-safe.
class tool_desk final : public backend_factory, public std::enable_shared_from_this<tool_desk> {
public:
  explicit tool_desk(std::shared_ptr<backend_factory> usual) : usual_{std::move(usual)} {}

  [[nodiscard]] tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override;
  /// The one that has waited longest.
  [[nodiscard]] std::optional<errand> collect();

private:
  class counter;

  std::shared_ptr<backend_factory> usual_;
  std::mutex mutex_;
  std::deque<errand> waiting_;
};

}  // namespace mkfan
