#pragma once

#include <chrono>
#include <optional>
#include <random>
#include <unordered_set>

#include "tests/support/fake_provider/http.hpp"
#include "tests/support/fake_provider/model.hpp"

namespace fake {

/// A call that was accepted. As at a real provider, it is billed even if its client has gone.
struct accepted_call {
  std::uint64_t epoch = 0;
  std::size_t text_hash = 0;
  std::string body;
  std::chrono::milliseconds delay{0};
  bool is_echo = false;
  bool is_cut = false;  ///< Its connection closes before the reply is whole.
};

/// What to do about a request. With neither part, close its connection without a word.
struct verdict {
  std::string response;
  std::optional<accepted_call> accepted;  ///< To be passed to `serve` after its delay.
};

/// The routes, limits, faults and counters. It knows nothing of sockets.
class provider {
public:
  explicit provider(options chosen) : options_{std::move(chosen)} { reset(); }

  [[nodiscard]] verdict handle(const request& asked);
  /// Bills the call, and returns its response.
  [[nodiscard]] std::string serve(const accepted_call& call);

private:
  using clock = std::chrono::steady_clock;

  /// Once nothing is in flight, `requests == served + rejected_429 + failed`.
  struct counters {
    std::uint64_t requests = 0;
    std::uint64_t admitted = 0;  ///< Past the limits: what "every Kth" counts.
    std::uint64_t served = 0;
    std::uint64_t cut = 0;     ///< Of those served.
    std::uint64_t echoed = 0;  ///< Served whole, with another text than "ok".
    std::uint64_t rejected_429 = 0;
    std::uint64_t failed = 0;
    std::uint64_t in_flight = 0;
    std::uint64_t peak_concurrent = 0;
    std::size_t max_request_bytes = 0;
    std::unordered_set<std::size_t> distinct_replies;
  };

  void reset();
  verdict handle_call(const request& asked, api shape);
  verdict admit(const std::string& text, api shape);
  verdict fail(int status, const std::string& body);
  /// The HTTP status of the outage, or 0 between two.
  [[nodiscard]] int outage() const;
  bool is_over_limit();
  void refill_bucket();
  std::string rate_headers();
  [[nodiscard]] std::string stats() const;

  const options options_;
  counters count_;
  std::uint64_t epoch_ = 0;  ///< Calls from before a reset are answered, but not counted.
  std::mt19937_64 random_;
  double bucket_ = 0;
  clock::time_point refilled_;
  clock::time_point started_;
};

}  // namespace fake
