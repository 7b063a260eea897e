#include "actors/worker/parking_rules.hpp"

#include "actors/worker/pricing.hpp"
#include "runtime/interpreter/pack.hpp"
#include "wire/codec/tasks.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

std::optional<pb::Parking> batch_parking(const pending_call& call, const route& way) {
  batch_api* api = way.provider.batch.is_offered ? way.model->batches() : nullptr;
  const std::uint64_t bytes = api != nullptr ? api->line_bytes(*call.model()) : 0;
  if (api == nullptr || bytes > api->most().bytes) {
    return std::nullopt;
  }
  pb::Parking parking;
  *parking.mutable_asked() = call.record();
  if (way.provider.role != provider_role::own) {
    parking.mutable_asked()->set_provider(way.provider.name);
  }
  *parking.mutable_quote() = quote_for(way.provider, *call.model(), lane::batch);
  parking.mutable_quote()->set_bytes(bytes);
  pb::BatchTarget& target = *parking.mutable_target();
  target.set_provider(way.provider.name);
  target.set_model(model_for(way.provider, *call.model()));
  target.set_most_lines(api->most().lines);
  target.set_most_bytes(api->most().bytes);
  target.set_poll_ms(static_cast<std::uint64_t>(to_ms(from_seconds(way.provider.batch.poll_seconds))));
  return parking;
}

}  // namespace

std::optional<pb::Parking> parking_for(const pending_call& call, const run_backends& backends) {
  if (call.asked() == nullptr || call.asked()->probes) {
    return std::nullopt;
  }
  if (call.origin.packs && suits_a_pack(*call.asked())) {
    pb::Parking parking;
    parking.set_for_pack(true);
    return parking;
  }
  return call.origin.batches ? batch_parking(call, backends.route_for(*call.model())) : std::nullopt;
}

std::optional<pb::Parking> parking_for_person(const call_request& request) {
  const auto* person = std::get_if<person_request>(&request.what);
  if (person == nullptr) {
    return std::nullopt;
  }
  pb::Parking parking;
  encode_request_id(request.id, *parking.mutable_asked()->mutable_request());
  parking.mutable_asked()->set_edition(static_cast<std::uint32_t>(edition::current));
  parking.mutable_question()->set_text(person->text);
  parking.mutable_question()->set_output(encode_value(person->output));
  return parking;
}

}  // namespace mkfan::working
