#include "actors/worker/cut_guard.hpp"

#include <algorithm>

#include "workers/providers/providers.hpp"

namespace mkfan::working {

void cut_guard::learn(const google::protobuf::RepeatedPtrField<pb::Remnant>& remnants) {
  for (const pb::Remnant& each : remnants) {
    models_[each.model()].inquiry.watch.learn({each.tokens(), each.play()});
  }
  report_new_cuts();
}

call_result cut_guard::vet(const pending_call& call, call_result result) {
  call_result vetted = model_of(call).inquiry.vet(*call.asked(), std::move(result));
  report_new_cuts();
  return vetted;
}

bool cut_guard::is_cut(const pending_call& call, const call_result& reply) {
  return model_of(call).inquiry.is_cut(reply.usage.input);
}

void cut_guard::hold(const pending_call& probe) {
  model_of(probe).held_probes.push_back(probe.job());
}

std::vector<released_call> cut_guard::release(call_table& calls) {
  std::vector<released_call> released;
  for (auto& [name, model] : models_) {
    for (; !model.held_probes.empty() && model.turn.expired(); model.held_probes.pop_front()) {
      pending_call* probe = find_call(calls, model.held_probes.front());
      if (probe == nullptr) {
        continue;
      }
      released.push_back({probe, model.inquiry.known_result(*probe->asked())});
      if (!released.back().result) {
        model.turn = probe->probe_turn = std::make_shared<bool>();
      }
    }
  }
  return released;
}

cut_guard::watched_model& cut_guard::model_of(const pending_call& call) {
  return models_[model_for(call.provider(), *call.model())];
}

void cut_guard::report_new_cuts() {
  for (auto& [name, model] : models_) {
    const std::vector<cut_watch::known_cut>& cuts = model.inquiry.watch.cuts();
    for (; model.cuts_reported < cuts.size(); ++model.cuts_reported) {
      report(name, cuts[model.cuts_reported]);
    }
  }
}

void cut_guard::report(const std::string& model, const cut_watch::known_cut& cut) {
  auto& reported = *link_.next().mutable_session()->mutable_remnants();
  const auto is_same = [&](const pb::Remnant& known) {
    return known.model() == model && known.tokens() == cut.left.tokens;
  };
  if (cut.missed == 0 && std::any_of(reported.begin(), reported.end(), is_same)) {
    return;
  }
  pb::Remnant& added = *reported.Add();
  added.set_model(model);
  added.set_tokens(cut.left.tokens);
  added.set_play(cut.left.play);
  added.set_missed(cut.missed);
}

}  // namespace mkfan::working
