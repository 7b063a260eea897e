#include "actors/node/supervisor_actor.hpp"

#include "actors/node/log.hpp"
#include "base/os/clock.hpp"

namespace mkfan {

supervisor_actor::supervisor_actor(surroundings& around, stored_run run, const supervising::claim& by,
                                   farewell retired)
    : around_{around}, run_{run.id}, supervisor_{std::move(run), by}, retired_{std::move(retired)} {}

void supervisor_actor::on_start() {
  subscription_ = listen(*around_.world.messages, supervisor_.subject(), address_of(this));
  settle_soon();
}

void supervisor_actor::handle(const arrival& message) {
  if (std::optional<pb::Envelope> opened = unpack(message)) {
    handle(overheard{*std::move(opened)});
  }
}

void supervisor_actor::handle(overheard message) {
  supervisor_.receive(std::move(message.message), clock_now());
  settle_soon();
}

void supervisor_actor::handle(appended message) {
  supervisor_.appended(message.won);
  settle_soon();
}

void supervisor_actor::handle(const fetched& message) {
  supervisor_.fetched(message.hash, message.bytes);
  settle_soon();
}

void supervisor_actor::handle(const steer& message) {
  supervisor_.steer(message.wish, message.key);
  settle_soon();
}

void supervisor_actor::handle(hand_over /*message*/) {
  supervisor_.hand_over();
  settle_soon();
}

void supervisor_actor::settle() {
  for (supervising::effect& next : supervisor_.flush(clock_now())) {
    std::visit([this](auto& effect) { perform(effect); }, next);
  }
  settle_at(supervisor_.next_wake());
}

/// The state is now ahead of the journal, so nothing more may come of it.
void supervisor_actor::on_failure(const std::string& what) {
  retired_(what);
  quit();
}

void supervisor_actor::perform(supervising::publish& effect) {
  around_.world.messages->publish(effect.subject, std::move(effect.message));
}

void supervisor_actor::perform(supervising::append& effect) {
  const auto self = address_of(this);
  around_.journal_io.post(
      [&world = around_.world, run = run_, self, entry = std::move(effect)] {
        for (const auto& [hash, content] : entry.blobs) {
          world.blobs->put(run, hash, content);
        }
        self.send(appended{world.journals->append(run, entry.at, entry.entry)});
      },
      [self](const std::string& what) { self.send(failed{what}); });
}

void supervisor_actor::perform(supervising::fetch& effect) {
  const auto self = address_of(this);
  around_.content_io.post(
      [&world = around_.world, run = run_, self, hash = effect.hash] {
        self.send(fetched{hash, world.blobs->get(run, hash)});
      },
      [self](const std::string& what) {
        pb::Steering halt;
        halt.mutable_stop()->set_status(pb::HALT);
        halt.mutable_stop()->set_error("store-error: " + what);
        self.send(steer{halt});
      });
}

void supervisor_actor::perform(supervising::erase_key& effect) {
  around_.content_io.post([keys = around_.world.keys, key = effect.key] { keys->erase(key); });
}

void supervisor_actor::perform(supervising::notice& effect) {
  log_about(spdlog::level::info, run_, {}, effect.text);
}

void supervisor_actor::perform(supervising::retire& effect) {
  using supervising::retire;
  log_about(spdlog::level::info, run_, {},
            effect.why == retire::ended         ? "ended"
            : effect.why == retire::handed_over ? "handed over"
                                                : "another node has it");
  retired_({});
  quit();
}

}  // namespace mkfan
