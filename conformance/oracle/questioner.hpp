#pragma once

#include <string>

#include "base/os/lazy_thread.hpp"
#include "wire/ports/ports.hpp"
#include "workers/backend.hpp"

namespace mkfan {

/// Where the script, or the questioner, called `name` listens.
[[nodiscard]] std::string script_subject(const std::string& name);
[[nodiscard]] std::string new_script_name();

/// Puts questions to one script over a transport that may lose them, or their answers. Thread-safe.
/// Destroying it abandons the open questions.
class questioner {
public:
  questioner(const std::shared_ptr<transport>& messages, const std::string& script);
  ~questioner();

  /// Repeats `call` until it is answered. Once `deadline` has passed, `done` gets a transient failure.
  void ask(const value& call, std::chrono::milliseconds deadline, call_handler done);

private:
  struct open_questions;

  std::string name_ = new_script_name();
  std::shared_ptr<open_questions> open_;
  lazy_thread repeater_;
  transport::subscription subscription_;
};

}  // namespace mkfan
