#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "runtime/interpreter/calls.hpp"
#include "runtime/value/list_store.hpp"

/// A backend performs one attempt and classifies its outcome. It never retries, paces or queues by
/// policy: those rules are in runtime/schedule. Every method is thread-safe and returns at once.
/// Destroying a backend abandons the attempts in flight, and their handlers are not called.
namespace mkfan {

/// Called once, on any thread, possibly before `start` returns. It must not block.
using call_handler = std::function<void(call_result)>;

class batch_api;

class model_backend {
public:
  virtual ~model_backend() = default;
  virtual void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) = 0;
  /// Null for a provider that has none. It lives as long as the backend.
  [[nodiscard]] virtual batch_api* batches() { return nullptr; }
};

class tool_backend {
public:
  virtual ~tool_backend() = default;
  /// `chunks` holds the call's chunked lists. Reading it may block, so that happens on the backend's threads.
  virtual void start(const tool_call& call, std::shared_ptr<list_store> chunks, call_handler done) = 0;
  virtual void start(const hook_call& call, std::shared_ptr<list_store> chunks, call_handler done) = 0;
};

}  // namespace mkfan
