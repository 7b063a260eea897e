#pragma once

#include <deque>
#include <span>

#include "actors/worker/outage_guard.hpp"
#include "actors/worker/retrier.hpp"

namespace mkfan::working {

/// One route, and what a session has seen of it.
struct watched_route {
  watched_route(worker_context& context, const route& watched)
      : way{watched}, outages{context, retries.policy()} {}

  const route& way;
  retrier retries;
  outage_guard outages;
  bool was_down = false;  ///< At the router's last look.
};

/// Why a session's calls wait, as in `pb::Wait`. They do not if `cause` is empty.
struct provider_wait {
  std::string cause;
  bool is_steady = false;

  bool operator==(const provider_wait&) const = default;
};

/// Chooses the route of each attempt: the first in the call's chain that is not down. Each route has a retry
/// policy of its own, and a session decides for itself alone.
class router {
public:
  router(worker_context& context, const run_backends& backends);

  void configure(const pb::Orders& orders);

  [[nodiscard]] watched_route& of(const pending_call& call) { return routes_[place_of(call)]; }
  [[nodiscard]] std::deque<watched_route>& all() { return routes_; }
  [[nodiscard]] const std::deque<watched_route>& all() const { return routes_; }

  /// Where the request goes unless that provider is down.
  [[nodiscard]] const route& first_for(const model_request& asked) const;
  /// Puts the call on the route to take now, or leaves it where it is if all are down. True if it has moved.
  /// @pre It has no permit, and has asked for none.
  bool choose(pending_call& call);
  /// Whether its route is down, and another is not.
  [[nodiscard]] bool should_move(const pending_call& call) const;
  /// The calls that wait at a route that is down, and are to be routed again. An error is the cause for which
  /// the run halts: a call has no route left that is worth waiting for.
  [[nodiscard]] tl::expected<std::vector<pending_call*>, std::string> take_stranded(call_table& calls);

  /// The provider's error, with its name where there are several.
  [[nodiscard]] std::string error_at(const route& way, const std::string& error) const;
  /// Which providers are down and not waited for; empty if none is.
  [[nodiscard]] std::string note() const;
  /// Of a session that has so many calls.
  [[nodiscard]] provider_wait wait(std::size_t calls) const;

private:
  [[nodiscard]] std::size_t place_of(const pending_call& call) const {
    return static_cast<std::size_t>(call.way - backends_.routes.data());
  }
  [[nodiscard]] std::span<const std::size_t> chain_of(const model_request& asked) const;
  [[nodiscard]] std::optional<std::size_t> first_open(const pending_call& call) const;
  /// The route that takes the calls of one that is down, or null.
  [[nodiscard]] const watched_route* stand_in_for(std::size_t place) const;
  /// Empty while any of the call's routes is worth waiting for.
  [[nodiscard]] std::string cause_of_despair(const pending_call& call) const;
  [[nodiscard]] std::string note_of(std::size_t place) const;
  [[nodiscard]] provider_wait wait_at(const watched_route& at, std::size_t calls) const;
  void take_waiting(watched_route& down, call_table& calls, std::vector<pending_call*>& taken);
  void log_recovery(const watched_route& back, const call_table& calls);

  worker_context& context_;
  const run_backends& backends_;
  std::deque<watched_route> routes_;
};

}  // namespace mkfan::working
