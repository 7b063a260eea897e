#include "client/launch/followed_run.hpp"

#include "actors/node/node.hpp"
#include "actors/telemetry/tracer.hpp"
#include "base/os/host_name.hpp"
#include "base/os/thread.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/run_status.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/local/local_transport.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

/// Alone, it is the run's --concurrency that bounds the calls, so that `tune` can raise it.
constexpr std::size_t slots_alone = 1'000'000;
/// The worker shares the supervisor's process, so it cannot die apart from it.
constexpr duration lease_alone = 24h;

}  // namespace

followed_run::followed_run(run_store store, launched_run run, std::function<void()> on_end)
    : store_{std::move(store)}, run_{std::move(run)}, on_end_{std::move(on_end)} {
  if (drives_) {
    // One process may drive several runs, each with its own config: no node may hear another's offers.
    port_set ports = store_.ports();
    ports.messages = make_local_transport();
    node_ = std::make_unique<node>(std::move(ports), std::move(run_.backends),
                                   node_settings{.name = host_name(),
                                                 .slots = slots_alone,
                                                 .lease = lease_alone,
                                                 .observer = tracer_from_environment(host_name())});
    node_->supervise(run_.id, [this](const std::string& trouble) { hear(trouble); });
    return;
  }
  run_.lock.reset();
  offers_ =
      store_.ports().messages->subscribe(subjects::followers(run_.id), [this](const std::string& bytes) {
        if (const auto message = open_envelope(bytes)) {
          hear(message->offer().trouble());
        }
      });
}

followed_run::~followed_run() {
  finish_thread(dismissal_);
}

void followed_run::hear(const std::string& trouble) {
  {
    const std::lock_guard lock{mutex_};
    news_ = trouble;
  }
  heard_.notify_all();
  if (on_end_) {
    on_end_();
  }
}

bool followed_run::has_ended(duration patience) {
  if (ended_ || (!drives() && journal_has_ended())) {
    return ended_ = true;
  }
  std::unique_lock lock{mutex_};
  if (!heard_.wait_for(lock, patience, [&] { return news_.has_value(); })) {
    return false;
  }
  const std::string trouble = *std::exchange(news_, std::nullopt);
  lock.unlock();
  if (!trouble.empty()) {
    if (is_removed()) {
      report_removed(run_.id);
    }
    // A cluster keeps trying by itself, and would refuse a `resume`.
    const advice remedy = store_.is_cluster() ? advise("follow-result", {{"run", run_.id}})
                                              : advise("resume", {{"run", run_.id}});
    throw store_error{trouble + "; what is stored is safe. Once that is fixed, " +
                      store_.ports().word(remedy)};
  }
  ended_ = journal_has_ended() || drives();
  if (drives()) {
    reader_.reset();  // It holds a list of every page, and the files are written from another.
    dismiss_node();
  }
  return ended_;
}

/// Closing thousands of connections takes about as long as writing the files, so the two go side by side.
void followed_run::dismiss_node() {
  dismissal_ = try_start_thread("mkfan-dismissal",
                                [last = std::shared_ptr{std::move(node_)}]() mutable { last.reset(); });
}

void followed_run::wait() {
  while (!has_ended(250ms)) {
  }
}

void followed_run::interrupt() {
  if (!ended_ && !std::exchange(interrupted_, true)) {
    const pb::Control stop = stop_request(pb::SUSPENDED, interrupted_error);
    drives() ? node_->steer(run_.id, stop) : store_.steer(run_.id, stop);
  }
}

bool followed_run::look(const std::function<void(run_reader&)>& visit) try {
  if (!reader_) {
    reader_.emplace(open());
  } else if (!reader_->refresh()) {
    report_removed(run_.id);
  }
  visit(*reader_);
  return true;
} catch (const store_unavailable&) {
  return false;
} catch (const store_error&) {
  if (is_removed()) {
    report_removed(run_.id);
  }
  throw;
}

run_reader followed_run::open() const {
  std::optional<run_reader> found = store_.find(run_.id);
  if (!found) {
    report_removed(run_.id);
  }
  return *std::move(found);
}

/// A removal in the middle of a read or a write looks like damage.
bool followed_run::is_removed() const try {
  return store_.ports().journals->last(run_.id) == 0;
} catch (const store_error&) {
  return false;
}

/// Reads only the last entry, so that waiting costs the cluster next to nothing.
bool followed_run::journal_has_ended() {
  try {
    journal& journals = *store_.ports().journals;
    const position last = journals.last(run_.id);
    if (last == 0) {
      report_removed(run_.id);
    }
    bool ended = false;
    if (last != checked_) {
      journals.read(run_.id, last, last, [&](position at, std::string_view entry) {
        ended = decode_entry(run_.id, at, entry).ended();
      });
      checked_ = last;
    }
    return ended || !store_.has_driver(run_.id);
  } catch (const store_unavailable&) {
    return false;
  }
}

}  // namespace mkfan
