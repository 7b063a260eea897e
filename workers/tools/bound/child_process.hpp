#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/os/descriptor.hpp"

namespace mkfan {

struct child_command {
  std::vector<std::string> arguments;    ///< The program first. No shell reads them.
  std::string folder;                    ///< The child's current folder.
  std::vector<std::string> environment;  ///< All of it, as `NAME=value`.

  friend bool operator==(const child_command&, const child_command&) = default;
};

/// Whether the program is an executable file, in the folder or on the PATH as its spelling asks.
[[nodiscard]] bool can_start(const child_command& how);

/// A program on three pipes. It has a session of its own, so Ctrl-C does not reach it, and a signal
/// from here reaches its children too. For one thread at a time, which must block SIGPIPE.
class child_process {
public:
  /// @throws std::system_error when the program cannot be started.
  explicit child_process(const child_command& how);
  child_process(const child_process&) = delete;
  child_process& operator=(const child_process&) = delete;
  /// Kills a child that is still running.
  ~child_process();

  /// Waits up to `patience` for a pipe to be ready, or for the descriptor `wake` to be readable.
  /// Then it adds to `output` what has come, and returns how much of `input` is dealt with.
  std::size_t pump(std::string_view input, std::string& output, std::chrono::milliseconds patience,
                   int wake = -1);
  void close_input() { input_.close(); }
  [[nodiscard]] bool takes_input() const { return static_cast<bool>(input_); }

  /// True once the child has ended and `pump` has handed over all that it wrote.
  [[nodiscard]] bool finished() const { return status_.has_value() && drained_; }
  /// Nothing while it runs, or when a signal ended it.
  [[nodiscard]] std::optional<int> exit_code() const;
  /// "exited with code 2" or the like. @pre `finished()`
  [[nodiscard]] std::string ending() const;
  /// The end of what it wrote to stderr.
  [[nodiscard]] const std::string& last_words() const { return last_words_; }

  void send_signal(int number) const;

private:
  pid_t id_ = 0;
  descriptor input_;
  descriptor output_;
  descriptor errors_;
  std::string last_words_;
  std::optional<int> status_;  ///< As `waitpid` gives it.
  bool drained_ = false;
};

}  // namespace mkfan
