#include "workers/providers/endpoint_pool.hpp"

#include <spdlog/spdlog.h>

#include <mutex>

#include "runtime/schedule/balancer.hpp"

namespace mkfan {
namespace {

instant steady_now() {
  return std::chrono::duration_cast<instant>(std::chrono::steady_clock::now().time_since_epoch());
}

struct pooled_attempt {
  model_call call;
  std::chrono::milliseconds deadline;
  call_handler done;
  std::vector<std::size_t> tried;
};

class endpoint_pool final : public model_backend {
public:
  explicit endpoint_pool(std::vector<pooled_endpoint> endpoints)
      : balancer_{endpoints.size()}, endpoints_{std::move(endpoints)} {}

  ~endpoint_pool() override {
    const std::lock_guard lock{mutex_};
    is_closing_ = true;
  }

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    const auto attempt = std::make_shared<pooled_attempt>(pooled_attempt{call, deadline, std::move(done)});
    const std::lock_guard lock{mutex_};
    static_cast<void>(send(attempt));
  }

  [[nodiscard]] batch_api* batches() override { return endpoints_.front().backend->batches(); }

private:
  /// False when no endpoint is left to try. @pre The mutex is held.
  [[nodiscard]] bool send(const std::shared_ptr<pooled_attempt>& attempt) {
    const std::optional<balancer::pick> picked = balancer_.start(attempt->tried, steady_now());
    if (picked) {
      attempt->tried.push_back(picked->endpoint);
      endpoints_[picked->endpoint].backend->start(attempt->call, attempt->deadline,
                                                  [this, attempt, at = *picked](call_result result) {
                                                    if (is_final(attempt, at, result)) {
                                                      attempt->done(std::move(result));
                                                    }
                                                  });
    }
    return picked.has_value();
  }

  [[nodiscard]] bool is_final(const std::shared_ptr<pooled_attempt>& attempt, balancer::pick picked,
                              const call_result& result) {
    const std::lock_guard lock{mutex_};
    if (is_closing_) {
      return false;
    }
    const std::string& name = endpoints_[picked.endpoint].name;
    const balancer::change change = balancer_.finish(picked, result, steady_now());
    if (change == balancer::change::left_out) {
      spdlog::log(result.status == call_status::throttled ? spdlog::level::debug : spdlog::level::warn,
                  "leaving out {} until it answers: {}", name, result.text);
    } else if (change == balancer::change::back) {
      spdlog::debug("{} answers again", name);
    }
    return !balancer::may_pass_on(picked, result) || !send(attempt);
  }

  /// Held while an endpoint starts a call, so that none is destroyed under another's thread. Recursive,
  /// because an endpoint may fail the call before it returns.
  std::recursive_mutex mutex_;
  bool is_closing_ = false;
  balancer balancer_;
  std::vector<pooled_endpoint> endpoints_;  ///< Last, so that their threads stop first.
};

}  // namespace

std::shared_ptr<model_backend> make_endpoint_pool(std::vector<pooled_endpoint> endpoints) {
  return std::make_shared<endpoint_pool>(std::move(endpoints));
}

}  // namespace mkfan
