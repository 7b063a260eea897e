#include "actors/worker/caller.hpp"

#include <fmt/format.h>

namespace mkfan::working {
namespace {

using stage = pending_call::stage;

double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

}  // namespace

caller::caller(worker_context& context, sync_link& link, run_backends backends)
    : context_{context}, link_{link}, backends_{std::make_shared<const run_backends>(std::move(backends))} {
  context_.calls.set_limits(provider().name, provider().limits, context_.now);
}

void caller::configure(const pb::Orders& orders) {
  guards_ = {orders.compat()};
  cache_.set_enabled(orders.limits().cache());
  caches_prefixes_ = orders.limits().prefix_cache();
  bill_.set_excesses(orders.excesses());
  permits_.set_limits(orders.limits());
  retries_.configure(orders, provider().limits);
  cuts_.learn(orders.remnants());
}

void caller::begin(call_origin origin, std::shared_ptr<call_request> request) {
  pending_call& call = add({std::move(origin), std::move(request), context_, caches_prefixes_});
  if (call.asked() != nullptr && call.asked()->probes) {
    cuts_.hold(call);
  } else if (std::optional<cache_get> lookup = cache_.lookup_for(call)) {
    context_.effects.emplace_back(*std::move(lookup));
  } else if (!prefixes_.hold(call, context_.now)) {
    send_or_hold(call);
  }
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
  if (std::optional<cached_reply> hit = stored ? cache_.read(*stored, *call->asked()) : std::nullopt) {
    call_result reply = hit->is_vetted ? std::move(hit->reply) : vetted(*call, std::move(hit->reply));
    if (reply.status == call_status::ok && !cuts_.is_cut(*call->asked(), reply)) {
      bill_.book_hit(provider(), *call->model(), reply);
      return complete(job, call->cached_answer(std::move(reply)));
    }
  }
  if (!prefixes_.hold(*call, context_.now)) {
    send_or_hold(*call);
  }
  return std::nullopt;
}

void caller::send_or_hold(pending_call& call) {
  if (outages_.blocks(call)) {
    outages_.hold(call);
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
  if (const pending_call* call = permits_.on_granted(permit, calls_)) {
    enqueue(*call);
  }
}

void caller::enqueue(const pending_call& call) {
  static const std::string tools;
  const std::string& line = call.model() != nullptr ? provider().name : tools;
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
  if (job == outages_.probe_job() && calls_.size() == 1) {  // No call is left to learn from it.
    retries_.policy().probe_withdrawn(context_.now);
    static_cast<void>(cancel(job));
    return std::nullopt;
  }
  if (outages_.blocks(*call)) {
    permits_.settle(*call);
    outages_.hold(*call);
    return std::nullopt;
  }
  if (permits_.lacks_reservation(*call)) {
    send(*call);
    return std::nullopt;
  }
  call->at = stage::in_flight;
  call->is_trial = false;
  call->started = context_.now;
  context_.effects.emplace_back(
      attempt{call->origin.job, call->origin.group, backends_, call->request(), retries_.deadline()});
  return governor::ticket{call->expected_tokens, retries_.deadline(), call->retries.refusals};
}

std::optional<completed_call> caller::on_result(std::uint64_t job, call_result result) {
  pending_call& call = calls_.at(job);
  const bool queued_out = context_.calls.on_result(job, result, context_.now);
  const retry_policy::attempt made{result, call.started, context_.now, queued_out};
  const double jitter = result.status == call_status::ok ? 0 : unit_interval(context_.settings.random());
  call.note_attempt(result, context_.now - call.started);
  permits_.settle(call);
  log_.add(call.origin, result);
  if (job == outages_.probe_job()) {
    bill_.book_probe(provider(), *call.model(), result);
    retries_.policy().probed(made);
    return complete(job, nullptr);
  }
  const retry_decision decision = retries_.decide(call, made, jitter);
  if (call.model() != nullptr) {
    bill_.book(provider(), *call.model(), result);
    if (decision.action != retry_decision::answer) {
      outages_.note_failure(call);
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
    fail("provider-error: " + result.text);
  }
  if (call.at == stage::cancelled || failed_) {
    return complete(call.job(), nullptr);
  }
  call.at = stage::waiting;
  if (decision.action == retry_decision::hold) {
    outages_.hold(call, std::move(result));
  } else {
    retries_.back_off(call, context_.now + decision.wait);
  }
  return std::nullopt;
}

call_result caller::vetted(const pending_call& call, call_result result) {
  return guards_.has(guard::prompt_cut_probes) && call.asked() != nullptr
             ? cuts_.vet(*call.asked(), std::move(result))
             : std::move(result);
}

completed_call caller::answer(pending_call& call, call_result result) {
  std::optional<cache_put> for_cache = cache_.entry_for(call, result, context_.now);
  completed_call completed = complete(call.job(), call.answer(std::move(result)));
  completed.for_cache = std::move(for_cache);
  return completed;
}

completed_call caller::complete(std::uint64_t job, std::shared_ptr<pb::Answer> answer) {
  calls_.erase(job);
  return {job, std::move(answer)};
}

std::vector<completed_call> caller::tick() {
  std::vector<completed_call> completed;
  release_after_outage(completed);
  if (next_probe() <= context_.now) {
    send(add(outages_.make_probe()));
  }
  while (pending_call* due = retries_.take_due(calls_, context_.now)) {
    send_or_hold(*due);
  }
  release_cut_probes(completed);
  for (pending_call* follower : prefixes_.release(calls_, context_.now)) {
    send_or_hold(*follower);
  }
  return completed;
}

void caller::release_after_outage(std::vector<completed_call>& completed) {
  auto released = outages_.release(calls_);
  if (!released) {
    fail("provider-error: " + released.error());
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

instant caller::next_probe() const {
  return guards_.has(guard::dead_provider_halt) && !failed_ && !calls_.empty() ? outages_.next_probe()
                                                                               : never;
}

instant caller::next_wake() const {
  return std::min({retries_.next_wake(), next_probe(), prefixes_.next_wake()});
}

bool caller::awaits_probe() const {
  const auto probe = calls_.find(outages_.probe_job());
  return probe != calls_.end() && probe->second.at != stage::waiting;
}

void caller::stop_probing() {
  outages_.stop_probing();
  static_cast<void>(cancel(outages_.probe_job()));
}

void caller::rejoin(pb::Joining& joining) {
  *joining.mutable_pin() = pin_of(provider());
  for (pending_call* call : permits_.withdraw_requests(calls_)) {
    send(*call);
  }
  for (const auto& [job, call] : calls_) {
    if (call.permit) {
      joining.add_permits(call.permit->id());
    }
  }
}

void caller::fail(const std::string& error) {
  if (!std::exchange(failed_, true)) {
    link_.next().set_fatal(error);
  }
}

std::string caller::note() const {
  if (std::string outage = calls_.empty() ? "" : outages_.note(provider().name); !outage.empty()) {
    return outage;
  }
  return context_.calls.is_paused(provider().name, context_.now)
             ? fmt::format("waiting out a rate limit of provider '{}'", provider().name)
             : "";
}

}  // namespace mkfan::working
