#include "actors/worker/caller.hpp"

#include <algorithm>

#include "actors/worker/parking_rules.hpp"
#include "wire/codec/tasks.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

using stage = pending_call::stage;

double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

/// Where a stored reply to the request came from. Null if the config no longer has that model there.
const route* route_of(const pb::Call& reply, const call_request& request, const run_backends& backends) {
  const auto* asked = std::get_if<model_request>(&request.what);
  const auto found = std::ranges::find_if(backends.routes, [&](const route& each) {
    const bool is_named = each.provider.role == provider_role::own ? reply.provider().empty()
                                                                   : each.provider.name == reply.provider();
    return is_named && asked != nullptr && model_for(each.provider, asked->call) == reply.model();
  });
  return found != backends.routes.end() ? &*found : nullptr;
}

}  // namespace

caller::caller(worker_context& context, sync_link& link, run_backends backends)
    : context_{context}, link_{link}, backends_{std::make_shared<const run_backends>(std::move(backends))} {}

void caller::configure(const pb::Orders& orders) {
  guards_ = {orders.compat()};
  cache_.set_limits(orders.limits());
  caches_prefixes_ = orders.limits().prefix_cache();
  bill_.set_excesses(orders.excesses());
  permits_.set_limits(orders.limits());
  routes_.configure(orders);
  cuts_.learn(orders.remnants());
}

std::optional<completed_call> caller::begin(call_origin origin, std::shared_ptr<call_request> request) {
  const auto* asked = std::get_if<model_request>(&request->what);
  const route& first = asked != nullptr ? routes_.first_for(*asked) : backends_->routes.front();
  pending_call& call = add({std::move(origin), std::move(request), context_, first, caches_prefixes_});
  if (asked != nullptr && asked->probes) {
    cuts_.hold(call);
    return std::nullopt;
  }
  return look_up(call) ? std::nullopt : buy(call);
}

completed_call caller::deliver(call_origin origin, std::shared_ptr<call_request> request, pb::Call spare) {
  const route* way = spare.batched() || spare.packed() != 0 ? route_of(spare, *request, *backends_) : nullptr;
  if (way == nullptr) {
    const auto answer = std::make_shared<pb::Answer>();
    *answer->mutable_call() = std::move(spare);
    return {origin.job.number, answer};
  }
  pending_call call{std::move(origin), std::move(request), context_, *way};
  call_result reply = decode_call(spare);
  call.record() = std::move(spare);
  return answer(call, call.record().packed() != 0 ? std::move(reply) : vetted(call, std::move(reply)));
}

void caller::ask_for_claim(pending_call& call) {
  call.claimed = pending_call::claim::asked;
  pb::Claim& wanted = *link_.next().add_claims();
  set_key(wanted, call.origin.task);
  wanted.set_key(claim_of(*call.request()));
}

/// The last leader may have written its reply since the first look.
void caller::on_claimed(std::uint64_t job) {
  if (pending_call* call = find_call(calls_, job);
      call != nullptr && call->claimed == pending_call::claim::asked) {
    call->claimed = pending_call::claim::granted;
    if (!look_up(*call)) {
      send_or_hold(*call);
    }
  }
}

std::optional<completed_call> caller::buy(pending_call& call) {
  if (std::optional<pb::Parking> parking = parking_for(call, *backends_)) {
    completed_call parked = complete(call.job(), nullptr);
    parked.parks = std::move(parking);
    return parked;
  }
  if (!prefixes_.hold(call, context_.now)) {
    send_or_hold(call);
  }
  return std::nullopt;
}

bool caller::look_up(const pending_call& call) {
  std::optional<cache_get> lookup = cache_.lookup_for(call);
  if (!lookup) {
    return false;
  }
  context_.effects.emplace_back(*std::move(lookup));
  return true;
}

pending_call& caller::add(pending_call call) {
  const std::uint64_t job = call.job();
  return calls_.emplace(job, std::move(call)).first->second;
}

bool caller::cancel(std::uint64_t job) {
  pending_call* call = find_call(calls_, job);
  if (call == nullptr) {
    return true;
  }
  if (call->at != stage::waiting) {
    call->at = stage::cancelled;
    return false;
  }
  permits_.settle(*call);
  calls_.erase(job);
  return true;
}

std::optional<completed_call> caller::on_cache_get(std::uint64_t job,
                                                   const std::optional<std::string>& stored) {
  pending_call* call = find_call(calls_, job);
  if (call == nullptr) {
    return std::nullopt;
  }
  if (std::optional<cached_reply> hit = stored ? cache_.read(*stored, *call) : std::nullopt) {
    call_result reply = hit->is_vetted ? std::move(hit->reply) : vetted(*call, std::move(hit->reply));
    if (reply.status == call_status::ok && !cuts_.is_cut(*call, reply)) {
      bill_.book_hit(call->provider(), *call->model(), reply);
      if (call->claimed == pending_call::claim::granted) {
        link_.next().add_cached_keys(claim_of(*call->request()));
      }
      return complete(job, call->cached_answer(std::move(reply)));
    }
  }
  if (call->provider().role == provider_role::fallback) {  // It was on its way already.
    send_or_hold(*call);
    return std::nullopt;
  }
  if (call->claimed == pending_call::claim::none && !call->origin.has_followed) {
    ask_for_claim(*call);
    return std::nullopt;
  }
  return buy(*call);
}

void caller::send_or_hold(pending_call& call) {
  if (routes_.choose(call) && call.provider().role == provider_role::fallback && look_up(call)) {
    return;  // A second lookup for one call: the fallback has replies of its own.
  }
  if (outage_guard& outages = routes_.of(call).outages; outages.blocks(call)) {
    outages.hold(call);
  } else {
    send(call);
  }
}

void caller::send(pending_call& call) {
  if (call.model() != nullptr) {
    call.expected_tokens = bill_.likely_tokens(*call.model());
  }
  if (permits_.is_needed_for(call)) {
    permits_.request(call);
  } else {
    enqueue(call);
  }
}

void caller::on_granted(std::uint64_t permit) {
  pending_call* call = permits_.on_granted(permit, calls_);
  if (call != nullptr && routes_.should_move(*call)) {
    permits_.settle(*call);
    send_or_hold(*call);
  } else if (call != nullptr) {
    enqueue(*call);
  }
}

void caller::enqueue(const pending_call& call) {
  static const std::string tools;
  const std::string& line = call.model() != nullptr ? call.provider().name : tools;
  if (call.is_trial) {
    context_.calls.push_first(line, call.origin.job);
  } else {
    context_.calls.push(line, call.origin.job);
  }
}

std::optional<governor::ticket> caller::start(std::uint64_t job) {
  pending_call* call = find_call(calls_, job);
  if (call == nullptr || failed_) {
    return std::nullopt;
  }
  watched_route& at = routes_.of(*call);
  if (at.outages.blocks(*call)) {
    permits_.settle(*call);
    send_or_hold(*call);
    return std::nullopt;
  }
  if (permits_.lacks_reservation(*call)) {
    send(*call);
    return std::nullopt;
  }
  call->at = stage::in_flight;
  call->is_trial = false;
  call->started = context_.now;
  const duration deadline =
      job == at.outages.probe_job() ? at.retries.probe_deadline() : at.retries.deadline();
  context_.effects.emplace_back(
      attempt{call->origin.job, call->origin.group, backends_, call->request(), deadline, call->way});
  return governor::ticket{call->expected_tokens, deadline, call->retries.refusals};
}

std::optional<completed_call> caller::on_result(std::uint64_t job, call_result result) {
  pending_call& call = calls_.at(job);
  watched_route& at = routes_.of(call);
  const bool queued_out = context_.calls.on_result(job, result, context_.now);
  const retry_policy::attempt made{result, call.started, context_.now, queued_out};
  const double jitter = result.status == call_status::ok ? 0 : unit_interval(context_.settings.random());
  call.note_attempt(result, context_.now - call.started);
  permits_.settle(call);
  log_.add(call.origin, result);
  if (job == at.outages.probe_job()) {
    bill_.book_probe(call.provider(), *call.model(), result);
    at.retries.policy().probed(made);
    return complete(job, nullptr);
  }
  const retry_decision decision = at.retries.decide(call, made, jitter);
  if (call.model() != nullptr) {
    bill_.book(call.provider(), *call.model(), result);
    if (decision.action != retry_decision::answer) {
      at.outages.note_failure(call);
    }
  }
  return follow(decision, call, std::move(result));
}

std::optional<completed_call> caller::follow(retry_decision decision, pending_call& call,
                                             call_result result) {
  const bool gives_up = decision.action == retry_decision::halt || decision.action == retry_decision::hold;
  if (decision.action == retry_decision::answer || (gives_up && !guards_.has(guard::dead_provider_halt))) {
    return answer(call, vetted(call, std::move(result)));
  }
  if (decision.action == retry_decision::halt) {
    fail("provider-error: " + routes_.error_at(*call.way, result.text));
  }
  if (call.at == stage::cancelled || failed_) {
    return complete(call.job(), nullptr);
  }
  call.at = stage::waiting;
  if (decision.action == retry_decision::hold) {
    routes_.of(call).outages.hold(call, std::move(result));
  } else {
    routes_.of(call).retries.back_off(call, context_.now + decision.wait);
  }
  return std::nullopt;
}

call_result caller::vetted(const pending_call& call, call_result result) {
  return guards_.has(guard::prompt_cut_probes) && call.asked() != nullptr ? cuts_.vet(call, std::move(result))
                                                                          : std::move(result);
}

completed_call caller::answer(pending_call& call, call_result result) {
  std::optional<cache_put> for_cache = cache_.entry_for(call, result, context_.now);
  const auto unmet_claim =
      cache_.keeps(call) && !for_cache ? std::optional{claim_of(*call.request())} : std::nullopt;
  completed_call completed = complete(call.job(), call.answer(std::move(result)));
  completed.unmet_claim = unmet_claim;
  completed.for_cache = std::move(for_cache);
  return completed;
}

completed_call caller::complete(std::uint64_t job, std::shared_ptr<pb::Answer> answer) {
  calls_.erase(job);
  return {job, std::move(answer)};
}

std::vector<completed_call> caller::tick() {
  std::vector<completed_call> completed;
  for (watched_route& each : routes_.all()) {
    release_after_outage(each, completed);
  }
  move_stranded();
  for (watched_route& each : routes_.all()) {
    tend_probe(each);
    while (pending_call* due = each.retries.take_due(calls_, context_.now)) {
      send_or_hold(*due);
    }
  }
  release_cut_probes(completed);
  for (pending_call* follower : prefixes_.release(calls_, context_.now)) {
    send_or_hold(*follower);
  }
  return completed;
}

void caller::tend_probe(watched_route& at) {
  const pending_call* probe = find_call(calls_, at.outages.probe_job());
  if (probe != nullptr && probe->at == stage::waiting && !has_work()) {  // No call is left to learn from it.
    at.retries.policy().probe_withdrawn(context_.now);
    static_cast<void>(cancel(probe->job()));
  } else if (next_probe(at) <= context_.now) {
    send(add(at.outages.make_probe(at.way)));
  }
}

void caller::move_stranded() {
  const auto stranded = routes_.take_stranded(calls_);
  if (!stranded) {
    fail("provider-error: " + stranded.error());
    return;
  }
  for (pending_call* call : *stranded) {
    permits_.settle(*call);
    send_or_hold(*call);
  }
}

void caller::release_after_outage(watched_route& at, std::vector<completed_call>& completed) {
  auto released = at.outages.release(calls_);
  if (!released) {
    fail("provider-error: " + routes_.error_at(at.way, released.error()));
    return;
  }
  for (auto& [call, failure] : *released) {
    if (failure) {
      completed.push_back(answer(*call, *std::move(failure)));
    } else {
      send(*call);
    }
  }
}

void caller::release_cut_probes(std::vector<completed_call>& completed) {
  for (auto& [probe, known] : cuts_.release(calls_)) {
    if (known) {
      completed.push_back(answer(*probe, *std::move(known)));
    } else {
      send_or_hold(*probe);
    }
  }
}

bool caller::has_work() const {
  return std::cmp_greater(calls_.size(), std::ranges::count_if(routes_.all(), [&](const watched_route& each) {
                            return calls_.contains(each.outages.probe_job());
                          }));
}

instant caller::next_probe(const watched_route& at) const {
  const instant due = at.outages.next_probe();
  return due != never && guards_.has(guard::dead_provider_halt) && !failed_ && has_work() ? due : never;
}

instant caller::next_wake() const {
  instant first = prefixes_.next_wake();
  for (const watched_route& each : routes_.all()) {
    first = std::min({first, each.retries.next_wake(), next_probe(each)});
  }
  return first;
}

bool caller::awaits_probe() const {
  return std::ranges::any_of(routes_.all(), [&](const watched_route& each) {
    const auto probe = calls_.find(each.outages.probe_job());
    return probe != calls_.end() && probe->second.at != stage::waiting;
  });
}

void caller::stop_probing() {
  for (watched_route& each : routes_.all()) {
    each.outages.stop_probing();
    static_cast<void>(cancel(each.outages.probe_job()));
  }
}

void caller::rejoin(pb::Joining& joining) {
  *joining.mutable_pin() = pin_of(*backends_);
  for (pending_call* call : permits_.withdraw_requests(calls_)) {
    send(*call);
  }
  link_.next().clear_claims();
  for (auto& [job, call] : calls_) {
    if (call.permit) {
      joining.add_permits(call.permit->id());
    }
    if (call.claimed == pending_call::claim::asked) {
      ask_for_claim(call);
    }
  }
}

void caller::fail(const std::string& error) {
  if (!std::exchange(failed_, true)) {
    link_.next().set_fatal(error);
  }
}

std::string caller::note() const {
  return routes_.note();
}

}  // namespace mkfan::working
