#include "actors/worker/reply_cache.hpp"

#include "base/hash.hpp"
#include "runtime/interpreter/probe.hpp"
#include "runtime/value/json.hpp"
#include "wire/codec/tasks.hpp"
#include "workers/providers/ending.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

std::string cache_key(const model_request& asked, const provider_config& provider) {
  const model_request& first = asked.original ? *asked.original : asked;
  const model_call& call = first.call;
  value_list request{stored_number(provider.protocol),
                     provider.base_url,
                     model_for(provider, call),
                     provider.tier(call.tier).params,
                     call.temperature,
                     call.reason,
                     call.conditions,
                     first.lasting_system(),
                     first.user.render({}),
                     asked.variant};
  if (call.is_judge() && !provider.judge_params.empty()) {
    request.emplace_back(provider.judge_params);
  }
  for (const picture_part& part : call.pictures) {
    request.emplace_back(part.shown.hash);
  }
  return "cache." + sha256(to_json(std::move(request)));
}

}  // namespace

std::uint64_t claim_of(const call_request& call) {
  const auto* asked = std::get_if<model_request>(&call.what);
  if (asked == nullptr || !asked->original) {
    return call.id.hash;
  }
  model_request first = *asked->original;
  first.variant = asked->variant;
  return identify({std::move(first)}).hash;
}

void reply_cache::set_limits(const pb::Limits& limits) {
  is_enabled_ = limits.cache();
  takes_packed_ = limits.pack() > 1;
}

bool reply_cache::keeps(const pending_call& call) const {
  return is_enabled_ && call.model() != nullptr && call.model()->rows == 1;
}

std::optional<cache_get> reply_cache::lookup_for(const pending_call& call) const {
  const model_request* asked = call.asked();
  if (!keeps(call) || call.origin.fresh || asked->original) {
    return std::nullopt;
  }
  return cache_get{call.origin.job, cache_key(*asked, call.provider())};
}

std::optional<cache_put> reply_cache::entry_for(const pending_call& call, const call_result& result,
                                                instant now) const {
  if (!keeps(call)) {
    return std::nullopt;
  }
  const model_request& asked = *call.asked();
  std::optional<call_result> reply = settled_reply(asked, result);
  if (!reply || fault_of(asked.form, *reply)) {
    return std::nullopt;
  }
  pb::Call entry;
  encode_call(*std::move(reply), entry);
  entry.set_started_ms(to_ms(now));
  entry.set_packed(call.record().packed());
  if (!asked.form.strict) {
    entry.clear_edition();  // Nobody has looked at its count of tokens.
  }
  return cache_put{call.origin.job, cache_key(asked, call.provider()), entry.SerializeAsString(),
                   claim_of(*call.request())};
}

std::optional<cached_reply> reply_cache::read(std::string_view stored, const pending_call& call) const {
  const model_request& asked = *call.asked();
  pb::Call entry;
  if (!entry.ParseFromArray(stored.data(), static_cast<int>(stored.size())) ||
      (entry.packed() != 0 && !(takes_packed_ && asked.opens_a_row))) {
    return std::nullopt;
  }
  cached_reply found{decode_call(entry), entry.edition() != 0};
  read_ending(found.reply, asked.call, call.provider());
  return fault_of(asked.form, found.reply) ? std::nullopt : std::optional{std::move(found)};
}

}  // namespace mkfan::working
