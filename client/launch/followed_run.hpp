#pragma once

#include <condition_variable>

#include "actors/node/node.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

/// A run that has been started or resumed, with what this process needs to see it through.
struct launched_run {
  std::string id;
  std::optional<run_lock> lock;               ///< Alone, held unless another process is driving the run.
  std::shared_ptr<backend_factory> backends;  ///< For the node that drives it.
};

/// Sees a run to its end: by driving it on a node of its own if it holds the lock, and otherwise by waiting.
class driver {
public:
  /// `on_end` is a hint that `has_ended` is worth asking. It runs on any thread, and must not block.
  driver(run_store store, launched_run run, std::function<void()> on_end = {});
  ~driver();

  [[nodiscard]] bool drives() const { return node_ != nullptr; }
  /// Waits up to `patience`. It rides out an unreachable cluster.
  /// @throws store_error when the run cannot go on because its store has failed, or it was removed.
  [[nodiscard]] bool has_ended(duration patience = {});
  void wait();
  /// Lets the calls in flight land, and ends the run as suspended. @pre `drives()`
  void interrupt();

private:
  void hear(const std::string& trouble);
  [[nodiscard]] bool journal_has_ended();

  run_store store_;
  launched_run run_;
  std::function<void()> on_end_;
  std::mutex mutex_;
  std::condition_variable heard_;
  std::optional<std::string> news_;  ///< Empty text for an ordinary end.
  bool ended_ = false;
  position checked_ = 0;
  transport::subscription offers_;
  std::unique_ptr<node> node_;
};

}  // namespace mkfan
