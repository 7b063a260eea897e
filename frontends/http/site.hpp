#pragma once

#include <semaphore>

#include "base/embedded.hpp"
#include "client/launch/background_runs.hpp"
#include "client/rows/row_browser.hpp"
#include "client/store/run_cache.hpp"
#include "frontends/http/call_meter.hpp"

namespace mkfan {

/// The files of frontends/http/web.
[[nodiscard]] const embedded_files& dashboard_files();

namespace serving {

/// What the sites of one server share. The API and the dashboard each have their own, for their own words.
struct site_commons {
  /// A client that stops reading a long reply holds its thread, so these may take only some of the threads.
  static constexpr std::ptrdiff_t most_downloads = 32;

  background_runs& background;
  row_browser rows;
  std::shared_ptr<call_meter> meter = std::make_shared<call_meter>();
  std::counting_semaphore<> free_downloads{most_downloads};
};

/// The routes of `mkfan serve`, which docs/dashboard.md lists. Thread-safe.
class site {
public:
  site(run_store store, site_commons& commons) : store_{store}, cache_{std::move(store)}, commons_{commons} {}

  /// @throws input_error for a request that is refused, and store_error.
  [[nodiscard]] web_reply answer(const web_request& request);

private:
  [[nodiscard]] web_reply get(const web_request& request);
  [[nodiscard]] web_reply get_of_run(const std::string& run, const std::string& part,
                                     const web_request& request);
  [[nodiscard]] web_reply post_to_run(const std::string& run, const std::string& action,
                                      const value_map& body);
  [[nodiscard]] web_reply download(const std::function<web_reply()>& make);
  [[nodiscard]] web_reply diff(const std::string& run, const web_request& request);
  [[nodiscard]] web_reply result(const std::string& run, bool with_trace);
  [[nodiscard]] web_reply submit(const value_map& body);
  void drive(launched_run run);
  [[nodiscard]] value snapshot(const std::string& run);

  run_store store_;
  run_cache cache_;
  site_commons& commons_;
};

}  // namespace serving
}  // namespace mkfan
