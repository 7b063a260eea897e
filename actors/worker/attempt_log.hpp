#pragma once

#include <set>

#include "actors/worker/pending_call.hpp"

namespace mkfan::working {

/// Logs the attempts that fail. Each is a detail, but for the first to need a given adjustment of requests.
class attempt_log {
public:
  explicit attempt_log(worker_context& context) : context_{context} {}

  void add(const call_origin& origin, const call_result& result) {
    if (result.status != call_status::ok) {
      const bool is_new = result.status == call_status::adjusted && adjustments_.insert(result.text).second;
      context_.effects.emplace_back(notice{!is_new, origin.group->run, origin.task_name(), result.text});
    }
  }

private:
  worker_context& context_;
  std::set<std::string> adjustments_;
};

}  // namespace mkfan::working
