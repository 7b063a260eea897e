#include "frontends/http/store_metrics.hpp"

#include <fmt/format.h>

#include <numeric>

namespace mkfan::serving {
namespace {

template <class Things, class Measure>
double sum_of(const Things& things, Measure measure) {
  return std::accumulate(things.begin(), things.end(), 0.0, [&](double sum, const auto& each) {
    return sum + static_cast<double>(std::invoke(measure, each));
  });
}

double running_of(const run_figures& run) {
  return run.snapshot["running"].number_or(0);
}

double pending_of(const run_figures& run) {
  return std::max(0.0, static_cast<double>(run.unfinished) - running_of(run) -
                           run.snapshot["branches"]["waiting"].number_or(0));
}

}  // namespace

void write_store_metrics(exposition& out, const std::vector<run_figures>& runs,
                         const std::vector<worker_status>& workers) {
  const auto total = [&](std::string_view key, std::string_view part = {}) {
    return sum_of(runs, [&](const run_figures& run) {
      return (part.empty() ? run.snapshot[key] : run.snapshot[key][part]).number_or(0);
    });
  };
  out.gauge("runs", "Stored runs.");
  for (const std::string_view status : {"running", "done", "halt", "suspended", "unreadable"}) {
    out.sample(sum_of(runs, [&](const run_figures& run) { return run.snapshot["status"].text() == status; }),
               fmt::format(R"(status="{}")", status));
  }
  out.gauge("branches_pending", "Branches of live runs that wait for a worker.")
      .sample(sum_of(runs, pending_of));
  out.gauge("branches_running", "Branches that workers are running.").sample(sum_of(runs, running_of));
  out.gauge("branches_finished", "Finished branches of the top-level fan-outs of stored runs.")
      .sample(total("branches", "ok"), R"(outcome="ok")")
      .sample(total("branches", "failed"), R"(outcome="failed")");
  out.gauge("billed_replies", "Replies billed to stored runs.").sample(total("calls"));
  out.gauge("billed_tokens", "Tokens billed to stored runs.")
      .sample(total("usage", "input_tokens"), R"(direction="input")")
      .sample(total("usage", "output_tokens"), R"(direction="output")");
  out.gauge("billed_prompt_cache_tokens",
            "Input tokens of those that a provider's prompt cache took part in.")
      .sample(total("usage", "cached_input_tokens"), R"(use="read")")
      .sample(total("usage", "cache_write_tokens"), R"(use="write")");
  out.gauge("billed_usd", "Dollars billed to the stored runs that have prices.").sample(total("cost_usd"));
  out.gauge("saved_usd", "Dollars that each saving took off the bills of those runs.");
  for (const std::string_view saving : {"cache", "pack", "prefix_cache", "batch"}) {
    out.sample(total("savings", saving), fmt::format(R"(saving="{}")", saving));
  }
  out.gauge("expired_leases", "Times that a stored run took its work back from a silent worker.")
      .sample(sum_of(runs, &run_figures::expired_leases));
  out.gauge("workers", "Workers in the cluster.").sample(workers.size());
  out.gauge("slots", "The slots of all workers.").sample(sum_of(workers, &worker_status::slots));
  out.gauge("slots_busy", "Those that are in use.").sample(sum_of(workers, &worker_status::busy));
}

}  // namespace mkfan::serving
