#pragma once

#include <array>
#include <functional>
#include <memory>

#include "client/launch/backends.hpp"
#include "client/launch/observed_calls.hpp"
#include "client/store/store_options.hpp"
#include "client/store/workers.hpp"
#include "runtime/schedule/heard_clock.hpp"

namespace mkfan {

struct worker_options {
  std::string name;  ///< Empty for HOST-PID.
  std::size_t slots = 64;
  double lease_seconds = to_seconds(default_lease);
  std::string config;
  std::string provider;  ///< For the runs that name none.
  tool_grants grants;
  store_options cluster;
};

/// This process as one of a cluster's workers. It leaves, where it stands, when this is destroyed.
class worker_node {
public:
  /// All are optional, and run on any thread.
  struct extensions {
    call_observer on_call;
    /// Hears its own announcements, as they come back from the cluster.
    std::function<void(const worker_status&)> on_echo;
    /// Adds backends for runs that the config has none for.
    std::function<std::shared_ptr<backend_factory>(std::shared_ptr<backend_factory>,
                                                   std::shared_ptr<transport>)>
        add_backends;
  };

  /// Reads the config. @throws input_error for a mistake in it.
  worker_node(worker_options options, const warning_sink& warn);
  ~worker_node();

  [[nodiscard]] const std::string& name() const { return options_.name; }

  /// Waits for the cluster's server, and starts to work. False if `gives_up` said so first.
  [[nodiscard]] bool join(const std::function<bool()>& gives_up, extensions added);
  /// Finishes the calls in flight, and gives all other work back. @pre It has joined.
  void drain(std::function<void()> done);

private:
  worker_options options_;
  std::shared_ptr<backend_factory> backends_;
  std::array<transport::subscription, 2> echoes_;
  std::unique_ptr<class node> node_;
  std::unique_ptr<class enrolment> enrolment_;
};

}  // namespace mkfan
