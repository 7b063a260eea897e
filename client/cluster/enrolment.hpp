#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "client/store/workers.hpp"

namespace mkfan {

/// Keeps a worker in the cluster's roster for as long as this lives. The worker works without that, so a
/// store that fails is only tried again.
class enrolment {
public:
  enrolment(port_set ports, worker_status worker);
  ~enrolment();

private:
  void keep_up();

  port_set ports_;
  worker_status worker_;
  std::mutex mutex_;
  std::condition_variable left_;
  bool has_left_ = false;
  std::thread thread_;
};

}  // namespace mkfan
