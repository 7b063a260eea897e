#include "actors/node/supervisor_actor.hpp"

#include <caf/send.hpp>
#include <caf/typed_event_based_actor.hpp>

#include "actors/node/exit_reason.hpp"
#include "actors/node/log.hpp"

namespace mkfan {

supervisor_state::supervisor_state(actor::pointer self, node_context& context,
                                   const std::shared_ptr<stored_run>& run, const supervising::claim& by)
    : self_{self},
      context_{context},
      run_{run->id},
      supervisor_{std::move(*run), by},
      flushes_{actor{self}},
      subscription_{listen(*context.ports.messages, supervisor_.subject(), actor{self})} {}

supervisor_actor::behavior_type supervisor_state::make_behavior() {
  flushes_.soon();
  return {
      [this](flush_due message) { handle(message); },
      [this](const arrival& message) { handle(message); },
      [this](entry_appended message) { handle(message); },
      [this](const append_failed& message) { handle(message); },
      [this](const blob_fetched& message) { handle(message); },
      [this](offer_overheard& overheard) { receive(std::move(overheard.message)); },
      [this](const apply_control& message) { handle(message); },
      [this](hand_over_run message) { handle(message); },
  };
}

void supervisor_state::handle(flush_due message) {
  if (flushes_.accept(message)) {
    flush();
  }
}

void supervisor_state::handle(const arrival& message) {
  if (std::optional<pb::Envelope> opened = unpack(message)) {
    receive(*std::move(opened));
  }
}

void supervisor_state::handle(entry_appended message) {
  supervisor_.appended(message.won);
  flushes_.soon();
}

void supervisor_state::handle(const append_failed& message) {
  self_->quit(exit_reason(exit_cause::store_failure, message.what));
}

void supervisor_state::handle(const blob_fetched& message) {
  supervisor_.fetched(message.hash, message.bytes);
  flushes_.soon();
}

void supervisor_state::handle(const apply_control& message) {
  supervisor_.steer(message.control, message.key);
  flushes_.soon();
}

void supervisor_state::handle(hand_over_run /*message*/) {
  supervisor_.hand_over();
  flushes_.soon();
}

void supervisor_state::receive(pb::Envelope message) {
  supervisor_.receive(std::move(message), context_.now());
  flushes_.soon();
}

void supervisor_state::flush() {
  for (supervising::effect& next : supervisor_.flush(context_.now())) {
    std::visit([this](auto& effect) { perform(effect); }, next);
  }
  flushes_.at(supervisor_.next_wake(), context_.now());
}

void supervisor_state::perform(supervising::publish& effect) {
  context_.ports.messages->publish(effect.subject, std::move(effect.message));
}

void supervisor_state::perform(supervising::append& effect) {
  const actor self{self_};
  context_.journal_io.post(
      [&ports = context_.ports, run = run_, self, entry = std::move(effect)] {
        for (const auto& [hash, content] : entry.blobs) {
          ports.blobs->put(run, hash, content);
        }
        caf::anon_send(self, entry_appended{ports.journals->append(run, entry.at, entry.entry)});
      },
      [self](const std::exception& cause) { caf::anon_send(self, append_failed{cause.what()}); });
}

void supervisor_state::perform(supervising::fetch& effect) {
  const actor self{self_};
  context_.content_io.post(
      [&ports = context_.ports, run = run_, self, hash = effect.hash] {
        caf::anon_send(self, blob_fetched{hash, ports.blobs->get(run, hash)});
      },
      [self](const std::exception& cause) {
        apply_control halt;
        halt.control.mutable_stop()->set_status(pb::HALT);
        halt.control.mutable_stop()->set_error(std::string{"store-error: "} + cause.what());
        caf::anon_send(self, std::move(halt));
      });
}

void supervisor_state::perform(supervising::erase_key& effect) {
  context_.content_io.post([keys = context_.ports.keys, key = effect.key] { keys->erase(key); }, {});
}

void supervisor_state::perform(supervising::notice& effect) {
  log_about(effect.is_warning ? spdlog::level::warn : spdlog::level::info, run_, {}, effect.text);
}

void supervisor_state::perform(supervising::retire& effect) {
  using supervising::retire;
  log_about(spdlog::level::info, run_, {},
            effect.why == retire::ended         ? "ended"
            : effect.why == retire::handed_over ? "handed over"
                                                : "another node has it");
  self_->quit(effect.why == retire::deposed ? exit_reason(exit_cause::deposed) : caf::error{});
}

}  // namespace mkfan
