#include "tests/simulation/sim_batches.hpp"

#include <algorithm>

#include "runtime/schedule/cost.hpp"
#include "tests/simulation/world.hpp"

namespace mkfan::simulation {

using namespace std::chrono_literals;

class sim_batches::draft_in_memory final : public batch_draft {
public:
  draft_in_memory(sim_batches& api, std::string token) : api_{api}, token_{std::move(token)} {}

  void add(const model_call& call) override { calls_.push_back(call); }
  batch_outcome<void> upload() override {
    return api_.mishap().map([this] { api_.files_.insert(token_); });
  }
  batch_outcome<std::string> create() override {
    return api_.mishap().and_then([this] { return api_.create(token_, calls_); });
  }

private:
  sim_batches& api_;
  std::string token_;
  std::vector<model_call> calls_;
};

class sim_batches::results_in_memory final : public batch_results {
public:
  results_in_memory(const batch& ended, std::optional<std::int64_t> limit) : ended_{ended}, limit_{limit} {}

  [[nodiscard]] std::optional<batch_failure> rejection() const override {
    return ended_.is_rejected
               ? std::optional{batch_failure{.what = "the queue is full", .queue_limit = limit_}}
               : std::nullopt;
  }
  std::optional<call_result> read(std::uint64_t line, const model_call& call) override {
    require(ended_.calls.at(line).user == call.user, "a line was read as another request's");
    return ended_.replies.at(line);
  }

private:
  const batch& ended_;
  std::optional<std::int64_t> limit_;
};

void sim_batches::start(const model_call& /*call*/, std::chrono::milliseconds /*deadline*/,
                        call_handler /*done*/) {
  require(false, "a live call went to the batch API");
}

batch_outcome<void> sim_batches::mishap() {
  if (!world_.chance(world_.trouble.failed_attempt)) {
    return {};
  }
  ++mishaps_;
  return tl::unexpected{batch_failure{.what = "HTTP 500"}};
}

std::unique_ptr<batch_draft> sim_batches::draft(const std::string& token) {
  return std::make_unique<draft_in_memory>(*this, token);
}

batch_outcome<std::string> sim_batches::create(const std::string& token,
                                               const std::vector<model_call>& calls) {
  const bool is_lost = world_.chance(world_.trouble.lost_reply);
  if (!is_lost || world_.chance(0.7)) {
    if (batches_.contains(token) || calls.size() > most_lines) {
      world_.after({}, [] { require(false, "a batch was created twice, or has too many lines"); });
    }
    batch& made = batches_[token] = {.calls = calls, .listed_from = world_.now() + world_.within(2s)};
    std::int64_t queued = 0;
    for (const auto& [id, each] : batches_) {
      for (const model_call& call : each.calls) {
        queued += each.has_ended ? 0 : likely_usage(call, 0).input;
      }
    }
    made.has_ended = made.is_rejected = queued > queue_limit.value_or(queued);
    world_.tell("batch {} has {} lines{}", token, calls.size(), made.is_rejected ? ", and is rejected" : "");
    world_.after(world_.within(3s), [this, &made] { end(made, world_.chance(0.1) ? 0.5 : 1); });
  }
  if (is_lost) {
    ++mishaps_;
    ++lost_creations_;
    return tl::unexpected{batch_failure{batch_failure::unknown, "connection lost"}};
  }
  return token;
}

void sim_batches::end(batch& ending, double share_done) {
  if (!std::exchange(ending.has_ended, true)) {
    for (const model_call& call : ending.calls) {
      ending.replies.push_back(
          world_.chance(share_done) ? std::optional{world_.provider.answer_line(run_, call)} : std::nullopt);
    }
  }
}

batch_outcome<std::optional<std::string>> sim_batches::find(const batch_search& wanted) {
  return mishap().and_then([&]() -> batch_outcome<std::optional<std::string>> {
    const auto found = batches_.find(wanted.token);
    if (found == batches_.end() || world_.now() < found->second.listed_from) {
      return tl::unexpected{batch_failure{batch_failure::absent}};
    }
    return found->first;
  });
}

batch_outcome<batch_progress> sim_batches::poll(const std::string& id) {
  return mishap().map([&] { return batch_progress{.has_ended = batches_.at(id).has_ended}; });
}

batch_outcome<void> sim_batches::cancel(const std::string& id) {
  return mishap().map([&] { world_.after(world_.within(500ms), [this, id] { end(batches_.at(id), 0.5); }); });
}

batch_outcome<std::unique_ptr<batch_results>> sim_batches::download(const std::string& token,
                                                                    const std::string& id) {
  if (!files_.contains(token)) {
    return tl::unexpected{batch_failure{batch_failure::absent}};
  }
  return mishap().map([&]() -> std::unique_ptr<batch_results> {
    return std::make_unique<results_in_memory>(batches_.at(id), queue_limit);
  });
}

batch_outcome<void> sim_batches::discard(const std::string& token, const std::string& id) {
  if (batches_.contains(token) && id.empty()) {
    world_.after({}, [] { require(false, "a batch was lost"); });
  }
  files_.erase(token);
  return {};
}

bool sim_batches::is_working() const {
  return std::ranges::any_of(batches_, [](const auto& each) { return !each.second.has_ended; });
}

}  // namespace mkfan::simulation
