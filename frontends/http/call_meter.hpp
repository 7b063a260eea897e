#pragma once

#include <array>
#include <mutex>

#include "client/launch/observed_calls.hpp"
#include "frontends/http/exposition.hpp"

namespace mkfan::serving {

/// Counts and times the attempts that this process makes. Thread-safe.
class call_meter {
public:
  void count(callee_kind what, const call_result& result, std::chrono::duration<double> took);
  void write(exposition& out) const;

private:
  static constexpr std::array<double, 13> bounds{0.05, 0.1, 0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 600};
  static constexpr std::array<std::string_view, 3> kinds{"model", "tool", "hook"};
  /// In the order of `call_status`.
  static constexpr std::array<std::string_view, 7> outcomes{"ok",        "refused",  "failed", "transient",
                                                            "throttled", "adjusted", "fatal"};

  struct figures {
    std::array<std::uint64_t, outcomes.size()> by_outcome{};
    std::array<std::uint64_t, bounds.size() + 1> by_duration{};
    double seconds = 0;
  };

  mutable std::mutex mutex_;
  std::array<figures, kinds.size()> by_kind_{};
  token_usage usage_;
};

[[nodiscard]] call_observer counted_by(std::shared_ptr<call_meter> meter);

}  // namespace mkfan::serving
