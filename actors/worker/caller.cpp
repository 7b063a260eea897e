#include "actors/worker/caller.hpp"

#include <fmt/format.h>

#include "actors/worker/bill.hpp"
#include "actors/worker/reply_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

}  // namespace

std::string caller::branch_of(const order& from) {
  return from.group->path.empty() ? "" : fmt::format("{}/{}", from.group->path, from.task.index);
}

caller::caller(worker_context& context, sync_link& link, std::uint64_t uid, run_backends terms)
    : context_{context},
      link_{link},
      uid_{uid},
      terms_{std::make_shared<const run_backends>(std::move(terms))} {
  context_.calls.set_limits(provider().name, provider().limits, context_.now);
}

void caller::configure(const pb::Orders& orders) {
  limits_ = orders.limits();
  excesses_ = orders.excesses();
  policy_.terms = {
      .retries = limits_.has_retries()
                     ? limits_.retries()
                     : static_cast<std::uint32_t>(provider().limits.retries.value_or(default_retries)),
      .patience =
          limits_.has_patience_ms() ? std::chrono::milliseconds{limits_.patience_ms()} : default_patience};
  guarded_ = !orders.unguarded();
  if (orders.has_replies()) {
    policy_.note_replies();
  }
  for (const pb::Remnant& each : orders.remnants()) {
    inquiries_[each.model()].watch.learn({each.tokens(), each.play()});
  }
  report_cuts();
}

void caller::begin(order from, std::shared_ptr<call_request> request) {
  pending_call call{std::move(request), context_,
                    [&] { return fmt::format("{} {} {} ", uid_, branch_of(from), from.ordinal); }};
  const std::uint64_t job = from.job;
  entry& added = calls_.emplace(job, entry{std::move(from), std::move(call)}).first->second;
  const model_request* asked = added.call.asked();
  if (asked != nullptr && asked->probes) {
    added.at = stage::doubting;
    inquiry_of(*asked).waiting.push_back(job);
  } else if (limits_.cache() && !added.from.fresh && asked != nullptr && !asked->original) {
    added.at = stage::reading_cache;
    context_.effects.emplace_back(cache_get{{uid_, job}, cache_key(*asked, provider())});
  } else {
    proceed(added);
  }
}

bool caller::cancel(std::uint64_t job) {
  const auto found = calls_.find(job);
  if (found == calls_.end()) {
    return true;
  }
  if (found->second.at == stage::flying) {
    found->second.cancelled = true;
    return false;
  }
  settle(found->second.call);
  calls_.erase(found);
  return true;
}

caller::verdict caller::on_cache_get(std::uint64_t job, const std::optional<std::string>& stored) {
  const auto found = calls_.find(job);
  if (found == calls_.end()) {
    return {};
  }
  pending_call& call = found->second.call;
  if (std::optional<cached_reply> hit =
          stored ? read_cache_entry(*stored, *call.asked(), provider()) : std::nullopt) {
    call_result reply = hit->is_vetted ? std::move(hit->reply) : vetted(*call.asked(), std::move(hit->reply));
    if (reply.status == call_status::ok && !inquiry_of(*call.asked()).is_cut(reply.usage.input)) {
      return conclude(job, call.cached_answer(std::move(reply)));
    }
  }
  proceed(found->second);
  return {};
}

void caller::proceed(entry& waiting) {
  policy_.is_down() && waiting.call.model() != nullptr ? hold(waiting) : request_permit(waiting);
}

void caller::request_permit(entry& waiting) {
  pending_call& call = waiting.call;
  const model_call* model = call.model();
  const std::string* tool = call.unrepeatable_tool(*terms_);
  if (model != nullptr) {
    call.expected_tokens = likely_tokens(link_.next().session(), *model);
  }
  const bool is_limited = is_capped() || limits_.rpm() > 0 || limits_.tpm() > 0;
  if (model != nullptr ? !is_limited : tool == nullptr) {
    enqueue(waiting);
    return;
  }
  pb::Ask& wanted = *link_.next().add_asks();
  wanted.mutable_permit()->set_id(link_.new_permit_id());
  if (model != nullptr) {
    wanted.set_model(model_for(provider(), *model));
    const cost worst = worst_cost(provider(), *model);
    wanted.mutable_permit()->set_tokens(worst.tokens);
    wanted.mutable_permit()->set_nano_usd(worst.nano_usd);
    wanted.set_expected_tokens(call.expected_tokens);
  } else {
    set_key(*wanted.mutable_intent(), waiting.from.task);
    wanted.mutable_intent()->set_tool(*tool);
  }
  waiting.at = stage::asking;
  asked_.emplace(wanted.permit().id(), std::pair{waiting.from.job, wanted.permit()});
}

void caller::granted(std::uint64_t permit) {
  auto asked = asked_.extract(permit);
  const auto found = asked ? calls_.find(asked.mapped().first) : calls_.end();
  if (found == calls_.end()) {
    link_.next().add_settled(permit);
    return;
  }
  found->second.call.permit = std::move(asked.mapped().second);
  enqueue(found->second);
}

void caller::enqueue(entry& ready) {
  ready.at = stage::queued;
  if (ready.is_trial) {
    context_.calls.push_first(line_of(ready.call), {uid_, ready.from.job});
  } else {
    context_.calls.push(line_of(ready.call), {uid_, ready.from.job});
  }
}

std::optional<governor::ticket> caller::start(std::uint64_t job) {
  const auto found = calls_.find(job);
  if (found == calls_.end() || failed_) {
    return std::nullopt;
  }
  const order& from = found->second.from;
  pending_call& call = found->second.call;
  if (policy_.is_down() && call.model() != nullptr && !found->second.is_trial) {
    settle(call);
    hold(found->second);
    return std::nullopt;
  }
  if (is_capped() && call.model() != nullptr && !call.permit) {  // The cap was set while it waited.
    request_permit(found->second);
    return std::nullopt;
  }
  found->second.at = stage::flying;
  found->second.is_trial = false;
  call.started = context_.now;
  call.deadline = limits_.has_timeout_ms()
                      ? std::chrono::milliseconds{limits_.timeout_ms()}
                      : from_seconds(provider().limits.timeout_seconds.value_or(to_seconds(default_timeout)));
  context_.effects.emplace_back(attempt{{uid_, job}, from.group, terms_, call.request(), call.deadline});
  return governor::ticket{call.expected_tokens, call.deadline, call.retries.refusals};
}

caller::verdict caller::on_result(std::uint64_t job, call_result result) {
  entry& flown = calls_.at(job);
  pending_call& call = flown.call;
  const retry_policy::attempt made{result, call.started, context_.now,
                                   context_.calls.on_result(job, result, context_.now)};
  call.note_attempt(result, context_.now - call.started);
  settle(call);
  const double jitter = result.status == call_status::ok ? 0 : unit_interval(context_.settings.random());
  if (result.status != call_status::ok) {
    const bool is_news = result.status == call_status::adjusted && adjustments_.insert(result.text).second;
    context_.effects.emplace_back(
        notice{!is_news, flown.from.group->run, branch_of(flown.from), result.text});
  }
  if (call.model() == nullptr) {
    const retry_decision decision = decide_for_tool(result, call.retries, policy_.terms.retries, jitter);
    return follow(flown, std::move(result), decision);
  }
  pb::Session& totals = *link_.next().mutable_session();
  if (job == probe_) {
    book_probe(totals, provider(), *call.model(), result, excesses_);
    policy_.probed(made);
    return conclude(job, nullptr);
  }
  book(totals, provider(), *call.model(), result, excesses_);
  const retry_decision decision = policy_.decide(made, call.retries, jitter);
  if (decision.action != retry_decision::answer) {
    troubled_ = {flown.from, {.tier = call.model()->tier, .conditions = call.model()->conditions}};
  }
  return follow(flown, std::move(result), decision);
}

caller::verdict caller::follow(entry& flown, call_result result, retry_decision decision) {
  const bool gives_up = decision.action == retry_decision::halt || decision.action == retry_decision::hold;
  if (decision.action == retry_decision::answer || (gives_up && !guarded_)) {
    const model_request* asked = flown.call.asked();
    return answer(flown, asked != nullptr ? vetted(*asked, std::move(result)) : std::move(result));
  }
  if (decision.action == retry_decision::halt) {
    fail("provider-error: " + result.text);
  }
  if (flown.cancelled || failed_) {
    return conclude(flown.from.job, nullptr);
  }
  if (decision.action == retry_decision::hold) {
    flown.failure = std::make_unique<call_result>(std::move(result));
    hold(flown);
  } else {
    flown.at = stage::backing_off;
    retries_.emplace(context_.now + decision.wait, flown.from.job);
  }
  return {};
}

caller::verdict caller::answer(entry& done, call_result result) {
  const model_request* asked = limits_.cache() ? done.call.asked() : nullptr;
  std::optional<cache_put> for_cache;
  if (std::optional<std::string> kept =
          asked != nullptr ? cache_entry(*asked, result, context_.now) : std::nullopt) {
    for_cache = cache_put{{uid_, done.from.job}, cache_key(*asked, provider()), *std::move(kept)};
  }
  verdict ended = conclude(done.from.job, done.call.answer(std::move(result)));
  ended.for_cache = std::move(for_cache);
  return ended;
}

void caller::settle(pending_call& call) {
  if (call.permit) {
    link_.next().add_settled(call.permit->id());
    call.permit.reset();
  }
}

caller::verdict caller::conclude(std::uint64_t job, std::shared_ptr<pb::Answer> answer) {
  calls_.erase(job);
  const bool dropped = answer == nullptr;
  return {std::move(answer), dropped};
}

caller::verdicts caller::tick() {
  verdicts settled;
  tend_held(settled);
  for (; !retries_.empty() && retries_.begin()->first <= context_.now; retries_.erase(retries_.begin())) {
    if (const auto found = calls_.find(retries_.begin()->second); found != calls_.end()) {
      proceed(found->second);
    }
  }
  settle_doubts(settled);
  return settled;
}

instant caller::next_wake() const {
  return std::min(retries_.empty() ? never : retries_.begin()->first,
                  may_probe() ? policy_.next_probe() : never);
}

void caller::rejoin(pb::Joining& joining) {
  *joining.mutable_pin() = pin_of(provider());
  link_.next().clear_asks();
  for (const auto& [permit, asker] : std::exchange(asked_, {})) {
    if (const auto found = calls_.find(asker.first); found != calls_.end()) {
      request_permit(found->second);
    }
  }
  for (const auto& [job, each] : calls_) {
    if (each.call.permit) {
      joining.add_permits(each.call.permit->id());
    }
  }
}

void caller::fail(const std::string& error) {
  if (!std::exchange(failed_, true)) {
    link_.next().set_fatal(error);
  }
}

const std::string& caller::line_of(const pending_call& call) const {
  static const std::string tools;
  return call.model() != nullptr ? provider().name : tools;
}

}  // namespace mkfan::working
