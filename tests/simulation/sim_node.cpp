#include "tests/simulation/sim_node.hpp"

#include "base/overloaded.hpp"
#include "wire/codec/envelope.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;

class any_backends final : public backend_factory {
public:
  tl::expected<run_backends, std::string> accept(const pb::Needs& /*needs*/) override {
    return run_backends{.provider = sim_provider::config()};
  }
};

}  // namespace

sim_node::sim_node(world& home, std::string id, std::size_t slots)
    : world_{home},
      id_{std::move(id)},
      slots_{slots},
      worker_{{id_, id_, slots, world::lease, [&home] { return home.random(); }},
              std::make_shared<any_backends>()},
      cluster_{id_, id_, world::lease, home.now()} {
  later({}, [this] { beat(); });
}

bool sim_node::listens_to(const std::string& subject) const {
  return subject == subjects::everyone || subject == subjects::node(id_) ||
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
    draining_ = true;
    worker_.drain();
  });
}

void sim_node::later(duration delay, std::function<void()> event) {
  world_.after(delay, [this, event = std::move(event)]() mutable {
    if (alive_ && world_.now() < frozen_until_) {
      later(frozen_until_ - world_.now(), std::move(event));
    } else if (alive_) {
      event();
      if (!std::exchange(settling_, true)) {
        world_.after(world_.within(200us), [this] { settle(); });
      }
    }
  });
}

void sim_node::receive(const std::string& subject, const std::string& bytes) {
  const pb::Envelope message = open_envelope(bytes).value();
  if (message.has_presence()) {
    cluster_.on_presence(message.presence(), world_.now());
  }
  for (const auto& [run, supervisor] : supervisors_) {
    if (subject == supervisor->subject() || message.offer().run() == run) {
      supervisor->receive(message, world_.now());
    }
  }
  worker_.receive(message, world_.now());
}

void sim_node::beat() {
  pb::Envelope message;
  pb::Presence& presence = *message.mutable_presence();
  presence.set_node(id_);
  presence.set_draining(draining_);
  presence.set_lease_ms(static_cast<std::uint32_t>(to_ms(world::lease)));
  for (const auto& [run, supervisor] : supervisors_) {
    presence.add_runs(run);
    if (world_.inboxes.contains(run) && !is_cut_off()) {
      supervisor->steer(world_.inboxes.at(run));
    }
  }
  world_.publish(id_, subjects::everyone, seal_envelope(message, id_));
  if (!is_cut_off()) {
    cluster_.set_open_runs(world_.open_runs);
    worker_.keep_only(world_.open_runs);
  }
  later(cluster_.beat(), [this] { beat(); });
}

void sim_node::settle() {
  settling_ = false;
  if (!alive_ || world_.now() < frozen_until_) {
    return;
  }
  for (working::effect& each : worker_.flush(world_.now())) {
    perform(each);
    if (!alive_) {
      return;
    }
  }
  const bool is_idle = worker_.session_count() == 0;
  const bool wants_runs = !draining_ || (!cluster_.has_successor() && !is_idle);
  if (wants_runs) {
    consider_claims();
  }
  instant next_wake = worker_.next_wake();
  for (const auto& [run, supervisor] : decltype(supervisors_){supervisors_}) {
    if (!wants_runs) {
      supervisor->hand_over();
    }
    for (supervising::effect& each : supervisor->flush(world_.now())) {
      perform(run, each);
    }
    next_wake = std::min(next_wake, supervisor->next_wake());
  }
  alive_ = !(draining_ && is_idle && supervisors_.empty());
  wake_at(next_wake);
}

void sim_node::wake_at(instant time) {
  if (time < alarm_) {
    alarm_ = time;
    later(std::max(time - world_.now(), duration{0}),
          [this, time] { alarm_ = alarm_ == time ? never : alarm_; });
  }
}

void sim_node::consider_claims() {
  if (is_cut_off()) {
    return;
  }
  std::set<std::string> hosted;
  for (const auto& [run, supervisor] : supervisors_) {
    hosted.insert(run);
  }
  for (const std::string& run : cluster_.due(hosted, world_.now())) {
    stored_run stored = load_run(*world_.journals, run);
    const auto claim = cluster_.consider(run, stored.state.head().owner());
    if (claim && !stored.state.head().ended()) {
      world_.tell("{} claims {}", id_, run);
      supervisors_[run] = std::make_shared<supervising::supervisor>(std::move(stored), *claim);
    }
  }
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
  std::visit(
      overloaded{[&](supervising::publish& sent) { world_.publish(id_, sent.subject, sent.message); },
                 [&](supervising::append& entry) { append(run, supervisors_.at(run), entry); },
                 [&](supervising::fetch& wanted) {
                   store_replies(supervisors_.at(run), [this, run, hash = wanted.hash](auto& supervisor) {
                     supervisor.fetched(hash, world_.blobs->get(run, hash));
                   });
                 },
                 [&](supervising::retire& /*last*/) { supervisors_.erase(run); }, [](auto& /*other*/) {}},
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
