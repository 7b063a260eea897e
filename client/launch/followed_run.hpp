#pragma once

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "actors/worker/backend_factory.hpp"
#include "base/time.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

/// The process that ended a run keeps its lock until it has written its files.
inline constexpr std::chrono::seconds time_to_write_outputs{60};

/// A run that has been started or resumed, with what this process needs to see it through.
struct launched_run {
  std::string id;
  std::optional<run_lock> lock;               ///< Alone, held unless another process is driving the run.
  std::shared_ptr<backend_factory> backends;  ///< For the node that drives it.

  /// False for a run that a cluster or another process drives, or that has nothing left to do.
  [[nodiscard]] bool is_driven_here() const { return lock && backends; }
};

/// Sees a run to its end: by driving it on a node of its own if it holds the lock, and otherwise by waiting.
/// It keeps that lock for as long as it lives, so write the run's files before letting go. For one thread.
class followed_run {
public:
  /// `on_end` is a hint that `has_ended` is worth asking. It runs on any thread, and must not block.
  followed_run(run_store store, launched_run run, std::function<void()> on_end = {});
  ~followed_run();

  [[nodiscard]] const std::string& id() const { return run_.id; }
  [[nodiscard]] bool drives() const { return drives_; }

  /// Waits up to `patience`. It rides out an unreachable cluster.
  /// @throws store_error when the run cannot go on because its store has failed, or it was removed.
  [[nodiscard]] bool has_ended(duration patience = {});
  void wait();

  /// Ends the run as suspended, once its calls in flight are answered. Asking again does nothing.
  void interrupt();

  /// Gives `visit` the run as its journal has it now. False while a cluster is out of reach.
  /// @throws store_error as `has_ended` does.
  bool look(const std::function<void(run_reader&)>& visit);
  /// The run, once it has ended.
  [[nodiscard]] run_reader ended() const { return open(); }

private:
  void hear(const std::string& trouble);
  [[nodiscard]] run_reader open() const;
  [[nodiscard]] bool journal_has_ended();
  [[nodiscard]] bool is_removed() const;
  void dismiss_node();

  run_store store_;
  launched_run run_;
  std::function<void()> on_end_;
  std::optional<run_reader> reader_;
  std::mutex mutex_;
  std::condition_variable heard_;
  std::optional<std::string> news_;  ///< Empty text for an ordinary end.
  bool drives_ = run_.is_driven_here();
  bool ended_ = false;
  bool interrupted_ = false;
  position checked_ = 0;
  transport::subscription offers_;
  std::unique_ptr<class node> node_;  ///< Until the run ends.
  std::thread dismissal_;
};

}  // namespace mkfan
