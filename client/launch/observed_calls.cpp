#include "client/launch/observed_calls.hpp"

namespace mkfan {
namespace {

class observed_backends final : public model_backend, public tool_backend {
public:
  observed_backends(std::shared_ptr<model_backend> model, std::shared_ptr<tool_backend> tools,
                    call_observer observer)
      : model_{std::move(model)}, tools_{std::move(tools)}, observer_{std::move(observer)} {}

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    model_->start(call, deadline, timed(callee_kind::model, std::move(done)));
  }
  [[nodiscard]] batch_api* batches() override { return model_->batches(); }
  void start(const tool_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    tools_->start(call, std::move(chunks), timed(callee_kind::tool, std::move(done)));
  }
  void start(const hook_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    tools_->start(call, std::move(chunks), timed(callee_kind::hook, std::move(done)));
  }

private:
  [[nodiscard]] call_handler timed(callee_kind what, call_handler done) const {
    using clock = std::chrono::steady_clock;
    return [what, observer = observer_, began = clock::now(), done = std::move(done)](call_result result) {
      observer(what, result, clock::now() - began);
      done(std::move(result));
    };
  }

  std::shared_ptr<model_backend> model_;
  std::shared_ptr<tool_backend> tools_;
  call_observer observer_;
};

class observed_factory final : public backend_factory {
public:
  observed_factory(std::shared_ptr<backend_factory> inner, call_observer observer)
      : inner_{std::move(inner)}, observer_{std::move(observer)} {}

  tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override {
    auto accepted = inner_->accept(needs);
    if (!accepted) {
      return accepted;
    }
    for (route& each : accepted->routes) {
      each.model = each.model ? std::make_shared<observed_backends>(each.model, nullptr, observer_) : nullptr;
    }
    if (accepted->tools) {
      accepted->tools = std::make_shared<observed_backends>(nullptr, accepted->tools, observer_);
    }
    return accepted;
  }

private:
  std::shared_ptr<backend_factory> inner_;
  call_observer observer_;
};

}  // namespace

std::shared_ptr<backend_factory> observed(std::shared_ptr<backend_factory> backends, call_observer observer) {
  return std::make_shared<observed_factory>(std::move(backends), std::move(observer));
}

}  // namespace mkfan
