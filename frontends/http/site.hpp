#pragma once

#include <semaphore>

#include "base/embedded.hpp"
#include "client/launch/background_runs.hpp"
#include "client/store/run_cache.hpp"
#include "frontends/http/call_meter.hpp"

namespace mkfan {

/// The files of frontends/http/web.
[[nodiscard]] const embedded_files& dashboard_files();

namespace serving {

/// The routes of `mkfan serve`, which docs/dashboard.md lists. Thread-safe.
class site {
public:
  site(run_store store, background_runs& background)
      : store_{store}, cache_{std::move(store)}, background_{background} {}

  /// @throws input_error for a request that is refused, and store_error.
  [[nodiscard]] web_reply answer(const web_request& request);

private:
  /// A client that stops reading a long reply holds its thread, so these may take only some of the threads.
  static constexpr std::ptrdiff_t most_downloads = 32;

  [[nodiscard]] web_reply get(const web_request& request);
  [[nodiscard]] web_reply get_of_run(const std::string& run, const std::string& part,
                                     const web_request& request);
  [[nodiscard]] web_reply post_to_run(const std::string& run, const std::string& action,
                                      const value_map& body);
  [[nodiscard]] web_reply result(const std::string& run, bool with_trace);
  [[nodiscard]] web_reply submit(const value_map& body);
  void drive(launched_run run);
  [[nodiscard]] value snapshot(const std::string& run);

  run_store store_;
  run_cache cache_;
  background_runs& background_;
  std::shared_ptr<call_meter> meter_ = std::make_shared<call_meter>();
  std::counting_semaphore<> free_downloads_{most_downloads};
};

}  // namespace serving
}  // namespace mkfan
