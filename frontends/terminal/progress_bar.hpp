#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "client/inspect/progress.hpp"
#include "frontends/terminal/terminal.hpp"

namespace mkfan {

/// Turns reports into one line of text, remembering enough of them to know the recent rate. Pure.
class progress_line {
public:
  /// `seconds` count from any fixed moment.
  void observe(run_progress report, double seconds);
  /// In at most `width` columns. What matters least is left out first.
  [[nodiscard]] std::string render(std::size_t width, palette paint) const;

private:
  struct mark {
    double seconds = 0;
    std::uint64_t done = 0;
  };

  /// Branches a second; 0 while that is unknown.
  [[nodiscard]] double rate() const;

  run_progress report_;
  double now_ = 0;
  std::deque<mark> marks_;
};

/// Keeps a `progress_line` on the last line of a terminal, and writes nothing to a pipe or a file.
/// For one thread at a time.
class progress_bar {
public:
  explicit progress_bar(output_stream& stream) : stream_{stream} {}
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;
  ~progress_bar() { clear(); }  // NOLINT(bugprone-exception-escape): standard error ignores failures.

  void update(run_progress report);
  /// Call it before printing anything else; the next `update` draws the bar again. Logs need not.
  void clear();

private:
  output_stream& stream_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  progress_line line_;
  bool drawn_ = false;
};

}  // namespace mkfan
