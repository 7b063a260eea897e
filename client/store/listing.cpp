#include "client/store/listing.hpp"

#include <spdlog/spdlog.h>

#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "client/store/run_status.hpp"
#include "runtime/value/json.hpp"
#include "wire/journal/registry.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

/// To be raised when `snapshot_document` comes to describe the same journal otherwise.
constexpr std::int64_t summary_format = 2;

run_figures figures_of(const run_store& store, run_reader& reader, bool live) {
  run_figures figures{.snapshot = status_document(store, reader, live),
                      .created_ms = reader.head().manifest().created_ms(),
                      .expired_leases = reader.head().live_status().expired_leases()};
  for (const auto& [id, group] : reader.state().groups()) {
    if (live && (works_on_rows(group.header()) || group.header().kind() == pb::FOLD)) {
      figures.unfinished += group.header().width() - group.finished_count();
    }
  }
  return figures;
}

bool has_hint(const value& snapshot) {
  const auto hints = [](const value& part) { return !part["hint"].is_null(); };
  return hints(snapshot) || std::ranges::any_of(snapshot["failure_groups"].items(), hints);
}

/// The figures of ended runs, as earlier listings kept them. A listing works without them, so a store that
/// is full, or a summary that is damaged, only makes it slower.
class summary_cache {
public:
  /// The stamps are taken before any journal is read, so a summary is never older than its stamp.
  explicit summary_cache(const port_set& ports)
      : keys_{*ports.keys}, wording_{ports.word.name}, stamps_{ports.journals->stamps()} {
    attempt([&] { unclaimed_ = registry::summaries(keys_); });
  }

  [[nodiscard]] std::optional<run_figures> take(const std::string& run) {
    const auto kept = unclaimed_.extract(run);
    const value summary = kept ? parse_json(kept.mapped()).value_or(value{}) : value{};
    if (!stamps_.contains(run) || summary["stamp"].text() != stamps_.at(run) ||
        summary["format"].integer_or(0) != summary_format ||
        (has_hint(summary["snapshot"]) && summary["wording"].text() != wording_)) {
      return std::nullopt;
    }
    return run_figures{.snapshot = summary["snapshot"],
                       .created_ms = summary["created_ms"].integer_or(0),
                       .expired_leases = static_cast<std::uint64_t>(summary["expired_leases"].integer_or(0))};
  }

  void keep(const std::string& run, const run_figures& figures) {
    if (stamps_.contains(run)) {
      const value_map summary{{"format", summary_format},
                              {"stamp", stamps_.at(run)},
                              {"wording", wording_},
                              {"snapshot", figures.snapshot},
                              {"created_ms", figures.created_ms},
                              {"expired_leases", figures.expired_leases}};
      attempt([&] { registry::keep_summary(keys_, run, to_json(summary)); });
    }
  }

  /// Those of runs that were removed while a listing was reading them.
  void forget_untaken() {
    for (const auto& each : unclaimed_) {
      attempt([&] { registry::forget_summary(keys_, each.first); });
    }
  }

private:
  void attempt(const std::function<void()>& action) {
    try {
      if (is_usable_) {
        action();
      }
    } catch (const store_error& cause) {
      spdlog::debug("listing without summaries: {}", cause.what());
      is_usable_ = false;
    }
  }

  key_value& keys_;
  std::string wording_;  ///< A summary with a hint serves only the front end that worded it.
  std::map<std::string, std::string> stamps_;
  std::map<std::string, std::string> unclaimed_;
  bool is_usable_ = true;
};

}  // namespace

std::vector<run_figures> list_figures(const run_store& store) {
  summary_cache summaries{store.ports()};
  std::vector<run_figures> runs;
  for (const std::string& id : store.ids()) {
    try {
      if (std::optional<run_figures> kept = summaries.take(id)) {
        runs.push_back(*std::move(kept));
      } else if (std::optional<run_reader> reader = store.find(id)) {
        const bool live = store.is_live(*reader);
        runs.push_back(figures_of(store, *reader, live));
        if (reader->head().ended()) {
          summaries.keep(id, runs.back());
        }
      }
    } catch (const store_unavailable&) {
      throw;
    } catch (const store_error& damage) {  // One damaged run must not hide the others.
      runs.push_back({value_map{{"run", id}, {"status", "unreadable"}, {"error", damage.what()}}});
    }
  }
  summaries.forget_untaken();
  std::ranges::stable_sort(runs, std::greater{}, &run_figures::created_ms);
  return runs;
}

value_list list_runs(const run_store& store) {
  value_list snapshots;
  for (run_figures& each : list_figures(store)) {
    snapshots.push_back(std::move(each.snapshot));
  }
  return snapshots;
}

std::vector<std::string> runs_idle_for(const run_store& store, duration age) {
  std::vector<std::string> old;
  for (const std::string& id : store.ids()) {
    try {
      std::optional<run_reader> reader = store.find(id);
      if (reader ? !store.is_live(*reader) && reader->run().updated_ms <= to_ms(clock_now() - age)
                 : !store.has_driver(id)) {
        old.push_back(id);
      }
    } catch (const store_unavailable&) {
      throw;
    } catch (const store_error& damage) {
      spdlog::info("keeping a run of unknown age: {}", damage.what());
    }
  }
  return old;
}

}  // namespace mkfan
