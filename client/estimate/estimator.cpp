#include "client/estimate/estimator.hpp"

#include "base/os/clock.hpp"
#include "client/estimate/pilot_run.hpp"
#include "client/store/store_options.hpp"
#include "wire/lists/stored_lists.hpp"

namespace mkfan {
namespace {

constexpr const char* scratch_run = "estimate";

}  // namespace

estimator::estimator(launch_request whole, std::optional<std::int64_t> reply_tokens,
                     const advice_wording& word, const warning_sink& warn)
    : whole_{std::move(whole)},
      store_{open_store({.state_dir = folder_.path(), .word = word})},
      prepared_{prepare_run(whole_, store_, scratch_run, warn)},
      content_{store_.ports().blobs, scratch_run} {
  const pb::Limits& limits = prepared_.setup.terms.limits();
  routing routes = find_routing(prepared_.backends->config(), whole_.options.provider);
  asked_ = {.code = content_.load_program(prepared_.setup.top.rules.program),
            .top = prepared_.setup.top,
            .routes = std::move(routes),
            .concurrency = limits.concurrency(),
            .requests_per_minute = limits.rpm(),
            .tokens_per_minute = limits.tpm(),
            .reply_tokens = reply_tokens,
            .savings = {limits.cache(), std::max<std::size_t>(1, limits.pack()), limits.prefix_cache(),
                        limits.batch()},
            .now = clock_now(),
            .lists = std::make_shared<stored_lists>(store_.ports().blobs, scratch_run),
            .word = word};
  if (const std::optional<duration> deadline = whole_.options.deadline) {
    asked_.batches_for = *deadline / 2;
  }
  const tool_host& tools = prepared_.backends->tools();
  for (const std::string& name : tools.tool_names()) {
    if (const tool_traits traits = tools.tool(name).value_or(tool_traits{}); traits.gives_value) {
      (traits.is_list_tool ? asked_.list_tools : asked_.json_tools).insert(name);
    }
  }
}

estimate estimator::result() {
  return estimate_run(asked_, content_);
}

launch_request estimator::pilot(std::size_t rows) {
  launch_request sample = pilot_request(whole_, prepared_.setup, rows, content_);
  sample.machines.warnings.clear();  // They have been given.
  return sample;
}

void estimator::learn_from(run_reader& pilot) {
  asked_.pilot = measure_pilot(pilot);
}

}  // namespace mkfan
