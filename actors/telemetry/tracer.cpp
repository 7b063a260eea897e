#include "actors/telemetry/tracer.hpp"

#include <spdlog/spdlog.h>

#include <unordered_map>

#include "actors/node/work_observer.hpp"
#include "actors/telemetry/gen_ai_spans.hpp"
#include "actors/telemetry/span_exporter.hpp"
#include "base/os/clock.hpp"
#include "base/os/variable.hpp"

namespace mkfan {
namespace {

std::optional<std::string> error_of(const working::branch_step& last) {
  if (const auto* damage = std::get_if<working::broken>(&last)) {
    return "broken: " + damage->why;
  }
  const pb::Outcome& ended = std::get<pb::Report>(last).advanced().outcome();
  return ended.status() == pb::HALT ? std::optional{ended.error()} : std::nullopt;
}

class tracer final : public work_observer {
public:
  explicit tracer(const trace_settings& settings)
      : sampled_share_{settings.sampled_share},
        with_content_{settings.with_content},
        exporter_{std::make_shared<span_exporter>(settings)} {}
  tracer(const tracer&) = delete;
  tracer& operator=(const tracer&) = delete;
  ~tracer() override { exporter_->close(); }

  void branch_started(const working::start_branch& started) override {
    const std::uint64_t identity = identity_of(started);
    if (static_cast<double>(identity >> 11) * 0x1p-53 < sampled_share_) {
      open_[started.job.number] = {started.group, started.assignment.index(), identity, clock_now(),
                                   with_content_};
    }
  }

  /// The node that finishes a branch sends its span, so that there is only one.
  void branch_ended(working::job_id job, const working::branch_step* last) override {
    if (auto ended = open_.extract(job.number); ended && last != nullptr) {
      exporter_->add(branch_span(ended.mapped(), error_of(*last), clock_now()));
    }
  }

  call_handler follow(const working::attempt& starting, call_handler done) override {
    const auto found = open_.find(starting.job.number);
    if (found == open_.end()) {
      return done;
    }
    return [exporter = exporter_, with_content = with_content_, done = std::move(done),
            begun = attempt_span(found->second, starting, clock_now())](call_result result) mutable {
      exporter->add(finished(std::move(begun), result, clock_now(), with_content));
      done(std::move(result));
    };
  }

private:
  double sampled_share_;
  bool with_content_;
  std::shared_ptr<span_exporter> exporter_;
  std::unordered_map<std::uint64_t, traced_branch> open_;  ///< By job, the branches that are sampled.
};

}  // namespace

std::shared_ptr<work_observer> tracer_from_environment(const std::string& node_name) {
  auto read = read_trace_settings(process_variable);
  if (!read) {
    spdlog::warn("no traces will be sent: {}", read.error());
    return nullptr;
  }
  std::optional<trace_settings>& settings = *read;
  if (!settings) {
    return nullptr;
  }
  if (!settings->resource.contains("service.instance.id")) {
    settings->resource.set("service.instance.id", node_name);
  }
  return std::make_shared<tracer>(*settings);
}

}  // namespace mkfan
