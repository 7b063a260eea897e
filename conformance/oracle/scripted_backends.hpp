#pragma once

#include "actors/worker/backend_factory.hpp"
#include "wire/ports/ports.hpp"

/// A script has sequences, so one place must answer all the calls of a scripted run: the process that runs
/// the case. Workers consult it over the transport.
namespace mkfan {

/// Serves scripted runs itself, and leaves all others to `real`, which may be null.
[[nodiscard]] std::shared_ptr<backend_factory> with_scripted_runs(std::shared_ptr<backend_factory> real,
                                                                  std::shared_ptr<transport> messages);

/// Answers one run's calls from a script, for as long as it lives.
class script_server {
public:
  script_server(const std::shared_ptr<transport>& messages, value script);

  /// For the run's `Needs.oracle`.
  [[nodiscard]] const std::string& name() const { return name_; }

private:
  std::string name_;
  transport::subscription subscription_;
};

}  // namespace mkfan
