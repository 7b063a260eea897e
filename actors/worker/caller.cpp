#include "actors/worker/caller.hpp"

#include <fmt/format.h>

#include "actors/worker/reply_cache.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan::working {
namespace {

/// Until the run has replies of its own to go by.
constexpr std::int64_t first_guess_of_output = 256;

void add(pb::Usage& total, token_usage tokens, std::int64_t nano_usd, bool is_reply) {
  total.set_input_tokens(total.input_tokens() + tokens.input);
  total.set_output_tokens(total.output_tokens() + tokens.output);
  total.set_nano_usd(total.nano_usd() + nano_usd);
  total.set_replies(total.replies() + (is_reply ? 1 : 0));
}

double unit_interval(std::uint64_t bits) {
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

}  // namespace

std::string caller::branch_of(const order& from) {
  return from.group->path.empty() ? "" : fmt::format("{}/{}", from.group->path, from.task.index);
}

caller::caller(workshop& shop, sync_link& link, std::uint64_t uid, service_terms terms)
    : shop_{shop}, link_{link}, uid_{uid}, terms_{std::make_shared<const service_terms>(std::move(terms))} {
  shop_.calls.set_limits(provider().name, provider().limits, shop_.now);
}

void caller::configure(const pb::Orders& orders) {
  limits_ = orders.limits();
  excesses_ = orders.excesses();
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
  pending_call call{std::move(request), shop_,
                    [&] { return fmt::format("{} {} {} ", uid_, branch_of(from), from.ordinal); }};
  const std::uint64_t job = from.job;
  entry& added = calls_.emplace(job, entry{std::move(from), std::move(call)}).first->second;
  const model_request* asked = added.call.asked();
  if (asked != nullptr && asked->probes) {
    added.at = stage::doubting;
    inquiry_of(*asked).waiting.push_back(job);
  } else if (limits_.cache() && !added.from.fresh && asked != nullptr && !asked->original) {
    added.at = stage::recalling;
    shop_.effects.emplace_back(recall{{uid_, job}, cache_key(*asked, provider())});
  } else {
    seek_leave(added);
  }
}

bool caller::cancel(std::uint64_t job) {
  const auto found = calls_.find(job);
  if (found == calls_.end()) {
    return true;
  }
  if (found->second.at == stage::flying || found->second.at == stage::remembering) {
    found->second.cancelled = true;
    return false;
  }
  settle(found->second.call);
  calls_.erase(found);
  return true;
}

caller::verdict caller::recalled(std::uint64_t job, const std::optional<std::string>& stored) {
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
  seek_leave(found->second);
  return {};
}

void caller::seek_leave(entry& waiting) {
  pending_call& call = waiting.call;
  const model_call* model = call.model();
  const std::string* tool = call.unrepeatable_tool(*terms_);
  if (model != nullptr) {
    const pb::Usage& billed = link_.next().shift().billed();
    const std::int64_t output =
        billed.replies() > 0 ? billed.output_tokens() / billed.replies() : first_guess_of_output;
    call.expected_tokens = likely_usage(*model, output).total();
  }
  const bool is_limited = is_capped() || limits_.rpm() > 0 || limits_.tpm() > 0;
  if (model != nullptr ? !is_limited : tool == nullptr) {
    enqueue(waiting);
    return;
  }
  pb::Ask& wanted = *link_.next().add_asks();
  wanted.mutable_permit()->set_id(++last_permit_);
  if (model != nullptr) {
    wanted.set_model(model_for(provider(), *model));
    const cost worst = price_of(provider(), wanted.model()).of(worst_case(*model));
    wanted.mutable_permit()->set_tokens(worst.tokens);
    wanted.mutable_permit()->set_nano_usd(worst.nano_usd);
    wanted.set_expected_tokens(call.expected_tokens);
  } else {
    set_key(*wanted.mutable_intent(), waiting.from.task);
    wanted.mutable_intent()->set_tool(*tool);
  }
  waiting.at = stage::asking;
  asked_.emplace(last_permit_, std::pair{waiting.from.job, wanted.permit()});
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
  shop_.calls.push(line_of(ready.call), {uid_, ready.from.job});
}

std::optional<std::int64_t> caller::start(std::uint64_t job) {
  const auto found = calls_.find(job);
  if (found == calls_.end() || failed_) {
    return std::nullopt;
  }
  auto& [from, call, at, cancelled, answer, turn] = found->second;
  if (is_capped() && call.model() != nullptr && !call.permit) {  // The cap was set while it waited.
    seek_leave(found->second);
    return std::nullopt;
  }
  at = stage::flying;
  call.started = shop_.now;
  call.deadline = limits_.has_timeout_ms()
                      ? std::chrono::milliseconds{limits_.timeout_ms()}
                      : from_seconds(provider().limits.timeout_seconds.value_or(to_seconds(default_timeout)));
  shop_.effects.emplace_back(attempt{{uid_, job}, from.group, terms_, call.request(), call.deadline});
  return call.expected_tokens;
}

caller::verdict caller::landed(std::uint64_t job, call_result result) {
  entry& flown = calls_.at(job);
  pending_call& call = flown.call;
  const duration took = shop_.now - call.started;
  shop_.calls.landed(line_of(call), result, call.expected_tokens, call.started, shop_.now);
  call.note_attempt(result, took);
  bill(flown, result);

  const std::uint32_t retries =
      limits_.has_retries() ? limits_.retries()
                            : static_cast<std::uint32_t>(provider().limits.retries.value_or(default_retries));
  const double jitter = result.status == call_status::ok ? 0 : unit_interval(shop_.settings.random());
  const retry_decision decision =
      call.model() != nullptr
          ? policy_.decide({result, call.started, shop_.now}, call.retries, retries, jitter)
          : decide_for_tool(result, call.retries, retries, jitter);
  if (result.status != call_status::ok) {
    const bool is_news = result.status == call_status::adjusted && adjustments_.insert(result.text).second;
    shop_.effects.emplace_back(notice{!is_news, flown.from.group->run, branch_of(flown.from), result.text});
  }
  if (decision.action == retry_decision::answer || (decision.action == retry_decision::halt && !guarded_)) {
    return answer(flown,
                  call.asked() != nullptr ? vetted(*call.asked(), std::move(result)) : std::move(result));
  }
  if (decision.action == retry_decision::halt) {
    fail("provider-error: " + result.text);
  }
  if (flown.cancelled || failed_) {
    return conclude(job, nullptr);
  }
  flown.at = stage::backing_off;
  retries_.emplace(shop_.now + decision.wait, job);
  return {};
}

cut_inquiry& caller::inquiry_of(const model_request& asked) {
  return inquiries_[model_for(provider(), asked.call)];
}

call_result caller::vetted(const model_request& asked, call_result result) {
  if (guarded_) {
    result = inquiry_of(asked).vet(asked, std::move(result));
    report_cuts();
  }
  return result;
}

/// The journal keeps them for other workers and later sessions.
void caller::report_cuts() {
  for (auto& [model, each] : inquiries_) {
    for (; each.cuts_reported < each.watch.cuts().size(); ++each.cuts_reported) {
      const auto& [left, missed] = each.watch.cuts()[each.cuts_reported];
      pb::Remnant& found = *link_.next().mutable_shift()->add_remnants();
      found.set_model(model);
      found.set_tokens(left.tokens);
      found.set_play(left.play);
      found.set_missed(missed);
    }
  }
}

std::vector<std::pair<std::uint64_t, caller::verdict>> caller::settle_doubts() {
  std::vector<std::pair<std::uint64_t, verdict>> settled;
  for (auto& [model, each] : inquiries_) {
    for (; !each.waiting.empty() && each.in_flight.expired(); each.waiting.pop_front()) {
      const auto found = calls_.find(each.waiting.front());
      if (found == calls_.end()) {
        continue;
      }
      entry& probe = found->second;
      if (std::optional<call_result> known = each.foregone(*probe.call.asked())) {
        settled.emplace_back(each.waiting.front(), answer(probe, *std::move(known)));
      } else {
        each.in_flight = probe.turn = std::make_shared<bool>();
        seek_leave(probe);
      }
    }
  }
  return settled;
}

/// A usable reply waits for the cache, so that a run that has ended has left all of them there.
caller::verdict caller::answer(entry& done, call_result result) {
  const model_request* asked = limits_.cache() ? done.call.asked() : nullptr;
  std::optional<std::string> kept = asked != nullptr ? cache_entry(*asked, result, shop_.now) : std::nullopt;
  done.answer = done.call.answer(std::move(result));
  if (!kept) {
    return conclude(done.from.job, std::move(done.answer));
  }
  done.at = stage::remembering;
  shop_.effects.emplace_back(
      remember{{uid_, done.from.job}, cache_key(*asked, provider()), *std::move(kept)});
  return {};
}

caller::verdict caller::remembered(std::uint64_t job) {
  const auto found = calls_.find(job);
  return found != calls_.end() ? conclude(job, std::move(found->second.answer)) : verdict{};
}

token_usage caller::worst_case(const model_call& call) const {
  return worst_usage(call, provider().tier(call.tier).params, output_cap(provider(), call));
}

void caller::bill(entry& flown, const call_result& result) {
  settle(flown.call);
  const model_call* call = flown.call.model();
  if (call == nullptr) {
    return;
  }
  pb::Shift& totals = *link_.next().mutable_shift();
  const std::string& model = model_for(provider(), *call);
  const token_price price = price_of(provider(), model);
  const bool is_reply = result.status == call_status::ok || result.status == call_status::refused;
  add(*totals.mutable_billed(), result.usage, price.of(result.usage).nano_usd, is_reply);
  if (result.delivered == delivery::unknown) {
    const cost worst = price.of(worst_case(*call)) + find_excess(excesses_, model).value_or(cost{});
    add(*totals.mutable_unconfirmed(), {worst.tokens, 0}, worst.nano_usd, false);
  } else if (result.usage.total() > 0) {
    raise_excess(*totals.mutable_excesses(), model, price.of(excess_of(result.usage, worst_case(*call))));
  }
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

void caller::retry_due() {
  for (; !retries_.empty() && retries_.begin()->first <= shop_.now; retries_.erase(retries_.begin())) {
    if (const auto found = calls_.find(retries_.begin()->second); found != calls_.end()) {
      seek_leave(found->second);
    }
  }
}

void caller::rejoin(pb::Joining& joining) {
  *joining.mutable_pin() = pin_of(provider());
  link_.next().clear_asks();
  for (const auto& [permit, asker] : std::exchange(asked_, {})) {
    if (const auto found = calls_.find(asker.first); found != calls_.end()) {
      seek_leave(found->second);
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
