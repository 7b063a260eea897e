#include "actors/node/supervisor_actor.hpp"

#include "actors/node/log.hpp"
#include "base/os/clock.hpp"

namespace mkfan {

supervisor_actor::supervisor_actor(node_context& context, stored_run run, const supervising::claim& by,
                                   farewell retired)
    : context_{context}, run_{run.id}, supervisor_{std::move(run), by}, retired_{std::move(retired)} {}

void supervisor_actor::on_start() {
  subscription_ = listen(*context_.ports.messages, supervisor_.subject(), address_of(this));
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
  supervisor_.steer(message.control, message.key);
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
  context_.ports.messages->publish(effect.subject, std::move(effect.message));
}

void supervisor_actor::perform(supervising::append& effect) {
  const auto self = address_of(this);
  context_.journal_io.post(
      [&ports = context_.ports, run = run_, self, entry = std::move(effect)] {
        for (const auto& [hash, content] : entry.blobs) {
          ports.blobs->put(run, hash, content);
        }
        self.send(appended{ports.journals->append(run, entry.at, entry.entry)});
      },
      [self](const std::string& what) { self.send(failed{what}); });
}

void supervisor_actor::perform(supervising::fetch& effect) {
  const auto self = address_of(this);
  context_.content_io.post(
      [&ports = context_.ports, run = run_, self, hash = effect.hash] {
        self.send(fetched{hash, ports.blobs->get(run, hash)});
      },
      [self](const std::string& what) {
        pb::Control halt;
        halt.mutable_stop()->set_status(pb::HALT);
        halt.mutable_stop()->set_error("store-error: " + what);
        self.send(steer{halt});
      });
}

void supervisor_actor::perform(supervising::erase_key& effect) {
  context_.content_io.post([keys = context_.ports.keys, key = effect.key] { keys->erase(key); });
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
