#include "tests/simulation/sim_node.hpp"

#include "actors/node/chores.hpp"
#include "base/overloaded.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;

/// On one node. Few enough that no task halts its run.
constexpr int most_branch_faults = 3;

class any_backends final : public backend_factory {
public:
  explicit any_backends(world& home) : world_{home} {}

  tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override {
    return run_backends{.routes = {{sim_provider::config(),
                                    world_.provider.accounts.at(std::stoull(needs.oracle())).batches}}};
  }

private:
  world& world_;
};

}  // namespace

sim_node::sim_node(world& home, std::string id, std::size_t slots)
    : world_{home},
      id_{std::move(id)},
      subjects_{subjects::everyone, subjects::node(id_), subjects::echo(id_)},
      slots_{slots},
      worker_{{id_, id_, slots, world::lease, [&home] { return home.random(); }},
              std::make_shared<any_backends>(home)},
      ownership_{id_, id_, world::lease, home.now()} {
  later({}, [this] { beat(); });
}

bool sim_node::listens_to(const std::string& subject) const {
  return subjects_.contains(subject) || (hears_all_ && subject == subjects::coordinators) ||
         std::ranges::any_of(supervisors_,
                             [&](const auto& each) { return subject == each.second->subject(); });
}

void sim_node::crash() {
  world_.tell("{} crashes", id_);
  alive_ = false;
}

void sim_node::freeze(duration span) {
  world_.tell("{} freezes for {:.3f}", id_, to_seconds(span));
  frozen_until_ = world_.now() + span;
}

void sim_node::cut_off(duration span) {
  world_.tell("{} is cut off for {:.3f}", id_, to_seconds(span));
  cut_until_ = world_.now() + span;
}

void sim_node::drain() {
  world_.tell("{} drains", id_);
  later({}, [this] {
    ownership_.drain();
    worker_.drain();
  });
}

void sim_node::later(duration delay, std::function<void()> event) {
  world_.after(delay, [this, event = std::move(event)]() mutable {
    if (alive_ && world_.now() < frozen_until_) {
      later(frozen_until_ - world_.now(), std::move(event));
    } else if (alive_) {
      event();
      if (!std::exchange(flush_is_queued_, true)) {
        world_.after(world_.within(200us), [this] { flush(); });
      }
    }
  });
}

void sim_node::receive(const std::string& subject, const std::string& bytes) {
  const pb::Envelope message = open_envelope(bytes).value();
  if (message.has_presence()) {
    ++world_.presence.deliveries;
    world_.presence.bytes += bytes.size();
    ownership_.on_presence(message.presence(), world_.now());
  }
  for (const auto& [run, supervisor] : supervisors_) {
    if (subject == supervisor->subject() || message.offer().run() == run) {
      supervisor->receive(message, world_.now());
    }
  }
  worker_.receive(message, world_.now());
}

void sim_node::beat() {
  for (const auto& [run, supervisor] : supervisors_) {
    if (world_.inboxes.contains(run) && !is_cut_off()) {
      supervisor->steer(world_.inboxes.at(run));
    }
  }
  announce();
  if (!is_cut_off()) {
    registry::key_lists open;
    for (const std::string& run : world_.open_runs) {
      open[run] = {run};
    }
    ownership_.on_open_runs(std::move(open));
    worker_.keep_only(world_.open_runs);
  }
  later(ownership_.cluster().beat(), [this] { beat(); });
}

void sim_node::announce() {
  pb::Envelope message;
  worker_.describe(*message.mutable_presence());
  for (const std::string& subject : ownership_.announce(*message.mutable_presence())) {
    world_.publish(id_, subject, seal_envelope(message, id_));
  }
}

void sim_node::flush() {
  flush_is_queued_ = false;
  if (!alive_ || world_.now() < frozen_until_) {
    return;
  }
  for (working::effect& each : worker_.flush(world_.now())) {
    perform(each);
    if (!alive_) {
      return;
    }
  }
  ownership_.on_worker(worker_.session_count() == 0);
  const ownership::effects due = ownership_.flush(world_.now());
  for (const ownership::load& wanted : due.loads) {
    load(wanted.run);
  }
  for (const std::string& run : due.hand_overs) {
    supervisors_.at(run)->hand_over();
  }
  hears_all_ = cluster().hears_all();
  if (cluster().has_news(world_.now())) {
    announce();
  }
  instant next_wake = std::min(worker_.next_wake(), ownership_.next_wake(world_.now()));
  for (const auto& [run, supervisor] : decltype(supervisors_){supervisors_}) {
    flush_supervisor(run, *supervisor);
    next_wake = std::min(next_wake, supervisor->next_wake());
  }
  alive_ = !due.has_drained;
  wake_at(next_wake);
}

void sim_node::flush_supervisor(const std::string& run, supervising::supervisor& supervisor) {
  for (supervising::effect& each : supervisor.flush(world_.now())) {
    if (world_.chance(world_.trouble.failed_actor)) {
      world_.tell("{}'s supervisor of {} throws", id_, run);
      end_supervisor(run, ownership_.on_fault(run));
      return;
    }
    perform(run, each);
  }
}

void sim_node::end_supervisor(const std::string& run, bool is_reclaimed) {
  supervisors_.erase(run);
  if (!is_reclaimed) {
    ownership_.forget(run);
  }
  later({}, [] {});
}

void sim_node::wake_at(instant time) {
  if (time < alarm_) {
    alarm_ = time;
    later(std::max(time - world_.now(), duration{0}),
          [this, time] { alarm_ = alarm_ == time ? never : alarm_; });
  }
}

void sim_node::load(const std::string& run) {
  later(std::max(cut_until_ - world_.now(), duration{0}), [this, run] {
    stored_run stored = load_run(*world_.journals, run);
    if (stored.state.head().ended()) {
      ownership_.forget(run);
    } else if (const auto claim = ownership_.on_loaded(run, stored.state.head().owner())) {
      world_.tell("{} claims {}", id_, run);
      supervisors_[run] = std::make_shared<supervising::supervisor>(std::move(stored), *claim);
    }
  });
}

void sim_node::store_replies(const supervisor_ref& asker,
                             std::function<void(supervising::supervisor&)> event) {
  later(std::max(cut_until_ - world_.now(), world_.within(10ms)), [asker, event = std::move(event)] {
    if (const auto supervisor = asker.lock()) {
      event(*supervisor);
    }
  });
}

void sim_node::append(const std::string& run, const supervisor_ref& asker, const supervising::append& entry) {
  const auto write = [this, run, entry] {
    for (const auto& [hash, content] : entry.blobs) {
      world_.blobs->put(run, hash, content);
    }
    return world_.journals->append(run, entry.at, entry.entry);
  };
  if (world_.chance(world_.trouble.unknown_append)) {
    // It may land at any time, even after this node has died.
    world_.after(world_.within(4s), write);
    later(world_.within(1s), [this, run, asker, entry] {
      if (!asker.expired()) {
        append(run, asker, entry);
      }
    });
    return;
  }
  store_replies(asker, [this, asker, write](auto& /*supervisor*/) {
    store_replies(asker, [won = write()](auto& supervisor) { supervisor.appended(won); });
  });
}

void sim_node::perform(const std::string& run, supervising::effect& effect) {
  std::visit(overloaded{[&](supervising::publish& sent) { world_.publish(id_, sent.subject, sent.message); },
                        [&](supervising::append& entry) { append(run, supervisors_.at(run), entry); },
                        [&](supervising::fetch& wanted) {
                          store_replies(supervisors_.at(run),
                                        [this, run, hash = wanted.hash](auto& supervisor) {
                                          supervisor.fetched(hash, world_.blobs->get(run, hash));
                                        });
                        },
                        [&](supervising::retire& last) {
                          end_supervisor(
                              run, last.why == supervising::retire::deposed && ownership_.on_deposed(run));
                        },
                        [](auto& /*other*/) {}},
             effect);
}

void sim_node::perform(working::effect& effect) {
  std::visit(overloaded{[&](working::publish& sent) { world_.publish(id_, sent.subject, sent.message); },
                        [&](working::start_branch& order) {
                          branches_[order.job.number] = std::make_unique<working::branch>(
                              order.group, std::move(order.assignment), content_);
                          think(order.job);
                        },
                        [&](working::resume_branch& order) {
                          branches_.at(order.job.number)->give(*order.answer);
                          think(order.job);
                        },
                        [&](working::stop_branch& order) { branches_.erase(order.job.number); },
                        [&](working::attempt& call) { attempt(call); },
                        [&](working::do_chore& order) { do_chore(order); },
                        [&](working::cache_get& wanted) { cache_get(wanted); },
                        [&](working::cache_put& entry) { cache_put(entry); }, [](auto& /*other*/) {}},
             effect);
}

void sim_node::think(working::job_id job) {
  later(world_.within(2ms), [this, job] {
    const auto found = branches_.find(job.number);
    if (found == branches_.end()) {
      return;
    }
    if (branch_faults_ < most_branch_faults && world_.chance(world_.trouble.failed_actor)) {
      world_.tell("a branch of {} throws", id_);
      ++branch_faults_;
      branches_.erase(found);
      worker_.on_branch_failed(job, "a fault", world_.now());
      return;
    }
    auto next = found->second->advance();
    if (const auto* need = std::get_if<need_chunk>(&next)) {
      const std::string& run = found->second->run();
      found->second->supply(need->hash, content_.add(working::content_key(run, need->hash),
                                                     world_.blobs->get(run, need->hash)));
      think(job);
    } else {
      worker_.stepped(job, std::get<working::branch_step>(std::move(next)), world_.now());
    }
  });
}

void sim_node::attempt(const working::attempt& call) {
  require(++in_flight_ <= slots_, "a worker had more calls in flight than slots");
  std::optional<call_result> result = world_.provider.attempt(call.job.run, call.group->path, *call.request);
  world_.tell("{} calls for run{} {} '{}': {}", id_, call.job.run, call.group->path, call.request->state,
              result ? result->text.substr(0, 20) : "and dies");
  if (!result) {
    crash();
    world_.after(world_.within(1s), [this] { world_.add_node(slots_); });
    return;
  }
  const bool straggles = result->status == call_status::ok && world_.chance(0.02);
  later(world_.within(straggles ? 3 * world::lease : 300ms),
        [this, job = call.job, result = *std::move(result)] {
          --in_flight_;
          worker_.on_result(job, result, world_.now());
        });
}

/// A request that has left goes on, whatever becomes of its node.
void sim_node::do_chore(const working::do_chore& order) {
  world_.after(world_.within(300ms), [this, order] {
    const pb::ChoreResult result = perform_chore(order, *world_.blobs);
    world_.tell("{} does chore {} for {}: {} {}", id_, pb::Chore::Kind_Name(order.chore.kind()), order.run,
                pb::ChoreResult::Status_Name(result.status()), result.error());
    later(world_.within(300ms),
          [this, uid = order.uid, result] { worker_.on_chore_done(uid, result, world_.now()); });
  });
}

void sim_node::cache_get(const working::cache_get& wanted) {
  const memory_cache& cache = world_.caches[wanted.job.run];
  later(world_.within(cache.latency), [this, &cache, wanted] {
    const auto found = cache.entries.find(wanted.key);
    worker_.on_cache_get(
        wanted.job, found != cache.entries.end() ? std::optional{found->second} : std::nullopt, world_.now());
  });
}

void sim_node::cache_put(const working::cache_put& entry) {
  memory_cache& cache = world_.caches[entry.job.run];
  cache.unaudited.push_back(entry.reply);
  if (!cache.is_stalled) {
    later(world_.within(cache.latency), [this, &cache, entry] {
      cache.entries[entry.key] = entry.reply;
      worker_.on_cache_put(entry.job, world_.now());
    });
  }
}

}  // namespace mkfan::simulation
