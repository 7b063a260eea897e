#include "client/store/run_store.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <array>
#include <mutex>
#include <thread>

#include "base/diagnostic.hpp"
#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "client/store/file_records.hpp"
#include "client/store/roster.hpp"
#include "wire/codec/advice.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/journal/control.hpp"
#include "wire/journal/ownerless.hpp"
#include "wire/journal/questions.hpp"
#include "wire/journal/registry.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds roll_call_time{250};
constexpr std::chrono::milliseconds lock_interval{50};
constexpr std::chrono::milliseconds inbox_interval{25};
/// An owner that is slower than this is lost or frozen. Its successor then reads the inbox.
constexpr std::chrono::seconds time_to_read_inbox{3};

[[noreturn]] void refuse_live(const std::string& run) {
  throw input_error{{.code = "run-is-live",
                     .message = fmt::format("run '{}' is running", run),
                     .remedy = advise("run-is-live", {{"run", run}})}};
}

}  // namespace

run_store::run_store(port_set ports, std::string local_folder)
    : ports_{std::move(ports)}, local_folder_{std::move(local_folder)}, roster_{std::make_shared<roster>()} {}

std::vector<std::string> run_store::ids() const {
  return registry::all_runs(*ports_.keys);
}

std::optional<run_reader> run_store::find(const std::string& run) const {
  stored_run stored = is_valid_run_id(run) ? load_run(*ports_.journals, run) : stored_run{};
  return stored.last != 0 ? std::optional{run_reader{ports_, std::move(stored)}} : std::nullopt;
}

run_reader run_store::open(const std::string& run) const {
  if (std::optional<run_reader> found = find(run)) {
    return *std::move(found);
  }
  const std::optional<std::string> near = nearest_name(run, ids());
  throw input_error{{.code = "unknown-run",
                     .message = fmt::format("there is no run '{}' {}", run,
                                            is_cluster() ? "in this cluster" : "in " + local_folder_),
                     .remedy = near           ? advice{fmt::format("did you mean '{}'?", *near)}
                               : is_cluster() ? advise("list-runs")
                                              : advise("list-runs-or-cluster")}};
}

bool run_store::is_live(run_reader& reader) const {
  if (reader.head().ended()) {
    return false;
  }
  if (has_driver(reader.id())) {
    return true;
  }
  reader.refresh();  // Its process may have ended it since it was read.
  return false;
}

bool run_store::has_driver(const std::string& run) const {
  return is_cluster() || is_run_locked(local_folder_, run);
}

std::optional<run_lock> run_store::lock(const std::string& run, std::chrono::seconds patience) const {
  if (is_cluster()) {
    return std::nullopt;
  }
  for (const instant deadline = clock_now() + patience;; std::this_thread::sleep_for(lock_interval)) {
    if (std::optional<run_lock> held = try_lock_run(local_folder_, run)) {
      return held;
    }
    if (clock_now() >= deadline || !open(run).head().ended()) {
      refuse_live(run);
    }
  }
}

bool run_store::append(stored_run& run, std::vector<pb::Record> records) const {
  return append_ownerless(*ports_.journals, run, std::move(records));
}

void run_store::announce(const std::string& run) const {
  if (is_cluster()) {
    registry::mark_open(*ports_.keys, run);
    wake_nodes(false);
  }
}

void run_store::steer(const std::string& run, const pb::Control& control) const {
  for (;;) {
    run_reader reader = open(run);
    const bool is_unclaimed = is_cluster() && reader.head().owner().empty() &&
                              !reader.state().money().has_live_session() &&
                              !reader.state().batching().has_open_batch();
    if (is_live(reader) && !is_unclaimed) {
      const std::string key = registry::post_control(*ports_.keys, run, control);
      wake_nodes(false);
      if (control.has_tune() || is_cancel(control.stop())) {
        see_through(reader, key);
      }
      return;
    }
    stored_run stored = reader.run();
    std::vector<pb::Record> records = control_records(control, reader.head(), recorded_by::client);
    std::ranges::move(answer_records(control, reader.state().batching()), std::back_inserter(records));
    if (records.empty() || append(stored, std::move(records))) {
      return;
    }
  }
}

void run_store::see_through(run_reader& reader, const std::string& key) const {
  for (const instant deadline = clock_now() + time_to_read_inbox;
       ports_.keys->get(key) && clock_now() < deadline && reader.refresh();) {
    if (is_live(reader)) {
      std::this_thread::sleep_for(inbox_interval);
    } else {
      stored_run stored = reader.run();
      settle_inbox(ports_, stored);
    }
  }
}

void run_store::remove(const std::string& run) const {
  const std::optional<run_lock> held = lock(run);
  if (is_cluster()) {
    try {
      if (const std::optional<run_reader> reader = find(run); reader && !reader->head().ended()) {
        refuse_live(run);
      }
    } catch (const store_unavailable&) {
      throw;
    } catch (const store_error& damage) {
      spdlog::info("removing a run that cannot be read: {}", damage.what());
    }
  }
  discard(run);
}

void run_store::discard(const std::string& run) const {
  // The name goes last, so that what an interrupted removal leaves can be found and removed again.
  ports_.journals->remove(run);
  ports_.blobs->remove(run);
  file_records::forget(*ports_.keys, run);
  forget_sample(*ports_.keys, run);
  registry::forget_run(*ports_.keys, run);
  // An owner sweeps up after itself only once the name is gone, and may have written just before.
  ports_.journals->remove(run);
  ports_.blobs->remove(run);
  wake_nodes(false);
}

std::vector<pb::Presence> run_store::workers() const {
  ports_.messages->ping();  // Silence must not pass for a cluster with no workers.
  std::mutex mutex;
  std::map<std::string, pb::Presence> heard;
  std::set<std::string> refusals;
  {
    const auto hear = [&](const std::string& bytes) {
      const auto message = open_envelope(bytes);
      const std::lock_guard lock{mutex};
      if (!message && refusals.insert(message.error()).second) {
        spdlog::warn("{}", message.error());
      } else if (message && message->has_presence()) {
        heard[message->presence().node()] = message->presence();
      }
    };
    const std::array listening{ports_.messages->subscribe(subjects::everyone, hear),
                               ports_.messages->subscribe(subjects::coordinators, hear)};
    wake_nodes(true);
    std::this_thread::sleep_for(roll_call_time);
  }
  std::vector<pb::Presence> nodes;
  for (auto& [id, presence] : heard) {
    if (presence.lease_ms() != 0) {
      nodes.push_back(std::move(presence));
    }
  }
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const auto& a, const auto& b) { return a.name() < b.name(); });
  return nodes;
}

void run_store::wake_nodes(bool roll_call) const {
  pb::Envelope message;
  message.mutable_wakeup()->set_roll_call(roll_call);
  ports_.messages->publish(subjects::everyone, seal_envelope(message, "client"));
}

pb::Control stop_request(pb::RunStatus status, const std::string& error) {
  pb::Control control;
  control.mutable_stop()->set_status(status);
  control.mutable_stop()->set_error(error);
  encode_hint(status == pb::SUSPENDED ? advise("resume") : advice{}, *control.mutable_stop());
  return control;
}

}  // namespace mkfan
