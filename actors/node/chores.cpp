#include "actors/node/chores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "actors/worker/fencing.hpp"
#include "actors/worker/pricing.hpp"
#include "base/hash.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/batch_state.hpp"
#include "workers/config/prices.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

using chore_outcome = batch_outcome<pb::ChoreResult>;

pb::ChoreResult with_status(pb::ChoreResult::Status status) {
  pb::ChoreResult result;
  result.set_status(status);
  return result;
}

pb::ChoreResult chore_done() {
  return with_status(pb::ChoreResult::DONE);
}

pb::ChoreResult with_batch_id(const std::optional<std::string>& id) {
  pb::ChoreResult result = with_status(id ? pb::ChoreResult::DONE : pb::ChoreResult::PENDING);
  result.set_batch_id(id.value_or(""));
  return result;
}

pb::ChoreResult result_of(const batch_failure& failure) {
  pb::ChoreResult result = with_status(failure.kind == batch_failure::passing   ? pb::ChoreResult::PASSING
                                       : failure.kind == batch_failure::lasting ? pb::ChoreResult::LASTING
                                       : failure.kind == batch_failure::absent  ? pb::ChoreResult::ABSENT
                                                                                : pb::ChoreResult::UNKNOWN);
  result.set_error(failure.what);
  if (failure.queue_limit) {
    result.set_queue_limit(*failure.queue_limit > 0 ? *failure.queue_limit : -1);
  }
  return result;
}

/// The config may name other models by now, and the bill is that of the batch's.
provider_config with_only_model(provider_config provider, const std::string& model) {
  for (tier_config& tier : provider.tiers) {
    tier.model = model;
  }
  provider.judge = provider.judge.empty() ? "" : model;
  return provider;
}

/// For a model that had a price when its call was parked, and has none in the config now.
std::optional<std::int64_t> charge_by_quote(const pb::Quote& quote, token_usage usage) {
  const auto part = [](std::int64_t nano_usd, std::int64_t worst_tokens, std::int64_t tokens) {
    return std::llround(static_cast<double>(nano_usd) * static_cast<double>(tokens) /
                        static_cast<double>(std::max<std::int64_t>(1, worst_tokens)));
  };
  if (cost_of(quote).nano_usd == 0) {
    return std::nullopt;
  }
  return part(quote.input_nano_usd(), quote.input_tokens(), usage.input) +
         part(quote.output_nano_usd(), quote.output_tokens(), usage.output);
}

class chore_run {
public:
  chore_run(const working::do_chore& order, blob_store& blobs, const route& way)
      : order_{order},
        blobs_{blobs},
        api_{*way.model->batches()},
        provider_{with_only_model(way.provider, batch_.target().model())} {}

  [[nodiscard]] chore_outcome perform() {
    switch (order_.chore.kind()) {
      case pb::Chore::UPLOAD:
        return upload();
      case pb::Chore::CREATE:
        return create();
      case pb::Chore::FIND:
        return find();
      case pb::Chore::POLL:
        return poll();
      case pb::Chore::CANCEL:
        return api_.cancel(batch_.id()).map(chore_done);
      case pb::Chore::COLLECT:
        return api_.download(token_text(batch_), batch_.id()).map([this](const auto& lines) {
          return collect(*lines);
        });
      default:
        *order_.desk = {};
        return api_.discard(token_text(batch_), batch_.id()).map(chore_done);
    }
  }

private:
  chore_outcome upload() {
    working::clerk_desk& desk = *order_.desk;
    if (desk.token == batch_.token()) {
      return chore_done();
    }
    desk = {};
    std::shared_ptr<batch_draft> draft = api_.draft(token_text(batch_));
    for (const pb::Lot& lot : order_.chore.lots()) {
      for_each_call(lot, [&](const pb::ParkedTask& /*task*/, const model_call& call) { draft->add(call); });
    }
    return draft->upload().map([&] {
      desk = {batch_.token(), draft};
      return chore_done();
    });
  }

  chore_outcome create() {
    if (order_.desk->token != batch_.token()) {
      return tl::unexpected{batch_failure{.what = "its upload is no longer at hand"}};
    }
    const batch_outcome<std::string> id = order_.desk->draft->create();
    if (id) {
      *order_.desk = {};
    }
    return id.map(with_batch_id);
  }

  chore_outcome find() {
    const auto& others = order_.chore.other_batches();
    return api_
        .find(
            {token_text(batch_), batch_.quote().calls(), batch_.created_ms(), {others.begin(), others.end()}})
        .map(with_batch_id);
  }

  chore_outcome poll() {
    return api_.poll(batch_.id()).map([](batch_progress progress) {
      pb::ChoreResult result =
          with_status(progress.has_ended ? pb::ChoreResult::DONE : pb::ChoreResult::PENDING);
      result.set_finished(progress.finished);
      return result;
    });
  }

  pb::ChoreResult collect(batch_results& lines) {
    if (const std::optional<batch_failure> rejection = lines.rejection()) {
      pb::ChoreResult result = result_of(*rejection);
      result.set_status(pb::ChoreResult::DONE);
      return result;
    }
    pb::ChoreResult result = chore_done();
    std::uint64_t line = 0;
    for (const pb::Lot& lot : order_.chore.lots()) {
      const pb::LotContent answered = for_each_call(lot, [&](pb::ParkedTask& task, const model_call& call) {
        take_reply(task, call, lines.read(line++, call), result);
      });
      const std::string bytes = answered.SerializeAsString();
      pb::Lot& ready = *result.add_lots();
      ready.set_hash(content_hash(bytes));
      blobs_.put(order_.run, ready.hash(), bytes);
    }
    return result;
  }

  /// A task that gets no answer parks its call again when it is woken.
  void take_reply(pb::ParkedTask& task, const model_call& call, std::optional<call_result> reply,
                  pb::ChoreResult& result) {
    pb::Started& past = *task.mutable_past();
    if (reply) {
      reply->model = batch_.target().model();
      if (!reply->nano_usd && find_price(provider_, reply->model, params_for(provider_, call)) == nullptr) {
        reply->nano_usd = charge_by_quote(task.quote(), reply->usage);
      }
      book_attempt(*result.mutable_bill(), provider_, call, *reply, lane::batch,
                   std::chrono::milliseconds{batch_.created_ms()});
    }
    if (reply && reply->delivered == delivery::unknown) {  // Its line is damaged, and may have been billed.
      const cost worst = cost_of(task.quote());
      pb::Usage& total = *result.mutable_bill()->mutable_unconfirmed();
      total.set_input_tokens(total.input_tokens() + worst.tokens);
      total.set_nano_usd(total.nano_usd() + worst.nano_usd);
    }
    const call_status status = reply ? reply->status : call_status::transient;
    if (status == call_status::ok || status == call_status::refused || status == call_status::failed) {
      pb::Call& spare = *past.add_spares() = std::move(*task.mutable_asked());
      spare.set_batched(true);
      spare.add_attempt_status(static_cast<std::uint32_t>(reply->http_status));
      spare.add_attempt_ms(0);
      encode_call(*std::move(reply), spare);
    } else if (status == call_status::fatal && !reply->may_pass) {
      result.set_error(reply->text);
    } else if (status != call_status::adjusted && (reply || batch_.stage() != pb::Batch::CANCELLING)) {
      past.set_failed_lines(past.failed_lines() + 1);
    }
    task.clear_asked();
    task.clear_item();
  }

  /// Words each task's request again, by replaying the task. Gives the lot's content as `visit` left it.
  template <class Visit>
  pb::LotContent for_each_call(const pb::Lot& lot, Visit visit) {
    auto content = parse<pb::LotContent>(blobs_.get(order_.run, lot.hash()));
    std::map<std::uint64_t, std::shared_ptr<const working::group_brief>> groups;
    for (const pb::GroupPlan& plan : content.plans()) {
      groups.emplace(plan.group(), working::brief_of(order_.run, plan));
    }
    for (pb::ParkedTask& task : *content.mutable_tasks()) {
      const std::shared_ptr<call_request> request = request_of(task, groups.at(task.group()));
      auto& asked = std::get<model_request>(request->what);
      apply_fences(asked, task.asked());
      visit(task, asked.call);
    }
    return content;
  }

  std::shared_ptr<call_request> request_of(const pb::ParkedTask& task,
                                           std::shared_ptr<const working::group_brief> group) {
    pb::Assignment assignment;
    set_key(assignment, key_of(task));
    assignment.set_item(task.item());
    *assignment.mutable_history() = task.past().history();
    if (task.past().has_pack()) {
      *assignment.mutable_pack() = task.past().pack();
    }
    working::branch replayed{std::move(group), std::move(assignment), cache_};
    auto next = replayed.advance();
    for (; std::holds_alternative<need_chunk>(next); next = replayed.advance()) {
      const std::string& hash = std::get<need_chunk>(next).hash;
      replayed.supply(hash, cache_.add(working::content_key(order_.run, hash), blobs_.get(order_.run, hash)));
    }
    const auto* request = std::get_if<std::shared_ptr<call_request>>(&std::get<working::branch_step>(next));
    return request != nullptr ? *request : throw malformed{"a parked task no longer makes its call"};
  }

  static constexpr std::size_t cache_bytes = 8U << 20;

  const working::do_chore& order_;
  const pb::Batch& batch_ = order_.chore.batch();
  blob_store& blobs_;
  batch_api& api_;
  provider_config provider_;
  content_cache cache_{cache_bytes};
};

/// The route to the batch's provider, and if there are several, to its model. Null if there is none.
const route* route_to(const pb::BatchTarget& target, const run_backends& backends) {
  const route* found = nullptr;
  for (const route& each : backends.routes) {
    const bool is_there =
        each.provider.name == target.provider() && each.model && each.model->batches() != nullptr;
    const bool has_model = each.provider.role != provider_role::fallback &&
                           std::ranges::count(each.provider.models(), target.model()) > 0;
    found = is_there && (found == nullptr || has_model) ? &each : found;
  }
  return found;
}

chore_outcome attempt_chore(const working::do_chore& order, blob_store& blobs) try {
  const std::string& provider = order.chore.batch().target().provider();
  const route* way = route_to(order.chore.batch().target(), *order.backends);
  if (way == nullptr) {
    return tl::unexpected{
        batch_failure{batch_failure::lasting,
                      fmt::format("it is at provider '{}', which the run no longer uses", provider)}};
  }
  return chore_run{order, blobs, *way}.perform();
} catch (const store_unavailable&) {
  throw;
} catch (const std::exception& cause) {
  const bool may_have_acted = order.chore.kind() == pb::Chore::CREATE;
  return tl::unexpected{
      batch_failure{may_have_acted ? batch_failure::unknown : batch_failure::lasting, cause.what()}};
}

}  // namespace

pb::ChoreResult perform_chore(const working::do_chore& order, blob_store& blobs) {
  chore_outcome outcome = attempt_chore(order, blobs);
  pb::ChoreResult result = outcome ? *std::move(outcome) : result_of(outcome.error());
  result.set_id(order.chore.id());
  return result;
}

}  // namespace mkfan
