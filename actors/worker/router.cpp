#include "actors/worker/router.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "wire/journal/excess.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

/// The ledger has an excess, if only of zero, for each model that has billed the run.
bool has_answered(const provider_config& provider, const pb::Orders& orders) {
  return std::ranges::any_of(provider.models(), [&](const std::string& model) {
    return find_excess(orders.excesses(), ledger_name(provider, model)).has_value();
  });
}

}  // namespace

router::router(worker_context& context, const run_backends& backends)
    : context_{context}, backends_{backends} {
  for (const route& each : backends_.routes) {
    routes_.emplace_back(context_, each);
    context_.calls.set_limits(each.provider.name, each.provider.limits, context_.now);
  }
  for (const route_chain& chain : backends_.table.chains()) {
    for (const std::size_t place : chain) {
      routes_[place].retries.policy().has_alternative |= chain.size() > 1;
    }
  }
}

void router::configure(const pb::Orders& orders) {
  for (watched_route& each : routes_) {
    each.retries.configure(orders.limits(), each.way.provider.limits);
    if (routes_.size() == 1 ? orders.has_replies() : has_answered(each.way.provider, orders)) {
      each.retries.policy().note_replies();
    }
  }
}

/// A probe for a cut compares two counts of tokens, so only the model that gave the first can take it.
std::span<const std::size_t> router::chain_of(const model_request& asked) const {
  const route_chain& whole = backends_.table.chain_for(asked.call);
  if (asked.probes) {
    for (const std::size_t& place : whole) {
      const provider_config& provider = backends_.routes[place].provider;
      if (model_for(provider, asked.call) == asked.probes->reply.model &&
          notes_of_reply(provider) == asked.probes->reply.notes) {
        return {&place, 1};
      }
    }
  }
  return whole;
}

const route& router::first_for(const model_request& asked) const {
  return backends_.routes[chain_of(asked).front()];
}

std::optional<std::size_t> router::first_open(const pending_call& call) const {
  for (const std::size_t place : chain_of(*call.asked())) {
    if (routes_[place].outages.is_open()) {
      return place;
    }
  }
  return std::nullopt;
}

bool router::choose(pending_call& call) {
  if (call.model() == nullptr || call.is_trial) {
    return false;
  }
  const std::size_t place = first_open(call).value_or(place_of(call));
  call.is_trial = routes_[place].outages.take_trial();
  if (place == place_of(call)) {
    return false;
  }
  call.way = &backends_.routes[place];
  call.retries = {};
  return true;
}

bool router::should_move(const pending_call& call) const {
  return routes_[place_of(call)].outages.blocks(call) && first_open(call);
}

tl::expected<std::vector<pending_call*>, std::string> router::take_stranded(call_table& calls) {
  std::vector<pending_call*> taken;
  for (watched_route& each : routes_) {
    const retry_policy& policy = each.retries.policy();
    if (policy.has_alternative && std::exchange(each.was_down, policy.is_down()) != policy.is_down()) {
      policy.is_down() ? take_waiting(each, calls, taken) : log_recovery(each, calls);
    }
    if (!policy.has_alternative || !policy.is_down()) {
      continue;
    }
    std::string cause;
    each.outages.take_held(calls, [&](pending_call& call) {
      if (!should_move(call)) {
        cause = cause.empty() ? cause_of_despair(call) : cause;
        return false;
      }
      taken.push_back(&call);
      return true;
    });
    if (!cause.empty()) {
      return tl::unexpected{cause};
    }
  }
  return taken;
}

/// A provider that throttles may pause its queue for a minute, and ask each call to wait for longer.
void router::take_waiting(watched_route& down, call_table& calls, std::vector<pending_call*>& taken) {
  context_.calls.withdraw(down.way.provider.name, [&](job_id job) {
    pending_call* call = find_call(calls, job.number);
    if (call == nullptr || !should_move(*call)) {
      return false;
    }
    taken.push_back(call);
    return true;
  });
  down.retries.hurry(calls, context_.now, [this](const pending_call& call) { return should_move(call); });
}

std::string router::cause_of_despair(const pending_call& call) const {
  std::string cause;
  for (const std::size_t place : chain_of(*call.asked())) {
    const retry_policy& policy = routes_[place].retries.policy();
    if (!policy.is_hopeless()) {
      return {};
    }
    cause += (cause.empty() ? "" : "; ") + error_at(routes_[place].way, policy.cause());
  }
  return cause;
}

const watched_route* router::stand_in_for(std::size_t place) const {
  for (const route_chain& chain : backends_.table.chains()) {
    const auto open = std::ranges::find_if(
        chain, [&](std::size_t each) { return !routes_[each].retries.policy().is_down(); });
    if (open != chain.end() && std::find(chain.begin(), open, place) != open) {
      return &routes_[*open];
    }
  }
  return nullptr;
}

std::string router::error_at(const route& way, const std::string& error) const {
  return routes_.size() == 1
             ? error
             : fmt::format("{} '{}': {}",
                           way.provider.role == provider_role::fallback ? "fallback" : "provider",
                           way.provider.name, error);
}

/// The supervisor logs the note that said that it was down.
void router::log_recovery(const watched_route& back, const call_table& calls) {
  if (!calls.empty()) {
    context_.effects.emplace_back(
        notice{.run = calls.begin()->second.origin.group->run,
               .text = fmt::format("provider '{}' answers again", back.way.provider.name)});
  }
}

std::string router::note_of(std::size_t place) const {
  const watched_route& each = routes_[place];
  const std::string& name = each.way.provider.name;
  const retry_policy& policy = each.retries.policy();
  if (const watched_route* stand_in = policy.is_down() ? stand_in_for(place) : nullptr) {
    return fmt::format("provider '{}' is down, so its calls go to '{}': {}", name,
                       stand_in->way.provider.name, policy.cause());
  }
  return policy.is_hopeless() ? fmt::format("provider '{}' is down: {}", name, policy.cause()) : "";
}

std::string router::note() const {
  std::string notes;
  for (std::size_t place = 0; place < routes_.size(); ++place) {
    if (const std::string note = note_of(place); !note.empty()) {
      notes += (notes.empty() ? "" : "; ") + note;
    }
  }
  return notes;
}

provider_wait router::wait_at(const watched_route& at, std::size_t calls) const {
  const std::string& name = at.way.provider.name;
  const retry_policy& policy = at.retries.policy();
  if (std::string outage = at.outages.note(name); !outage.empty()) {
    return {std::move(outage)};
  }
  if (context_.calls.is_paused(name, context_.now)) {
    // Only its status: the rest differs with each refusal, and each new text is shown.
    const std::string status = policy.cause().substr(0, policy.cause().find(':'));
    return {fmt::format("waiting out a rate limit of provider '{}'{}", name,
                        policy.is_throttled() ? " (" + status + ")" : "")};
  }
  if (policy.is_troubled() && 2 * at.retries.backing_off() > calls) {
    return {fmt::format("waiting to try provider '{}' again: {}", name, policy.cause())};
  }
  if (context_.calls.is_paced(name, context_.now)) {
    return {fmt::format("keeping to the rate limit of provider '{}'", name), true};
  }
  return {};
}

provider_wait router::wait(std::size_t calls) const {
  provider_wait worst;
  for (std::size_t place = 0; calls > 0 && place < routes_.size(); ++place) {
    provider_wait own = note_of(place).empty() ? wait_at(routes_[place], calls) : provider_wait{};
    if (!own.cause.empty() && (worst.cause.empty() || worst.is_steady)) {
      worst = std::move(own);
    }
  }
  return worst;
}

}  // namespace mkfan::working
