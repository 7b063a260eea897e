#include "client/launch/tool_queue.hpp"

namespace mkfan {

class tool_queue::backend final : public tool_backend {
public:
  backend(std::shared_ptr<tool_queue> queue, std::shared_ptr<tool_backend> configured, key_set read_only)
      : queue_{std::move(queue)}, configured_{std::move(configured)}, read_only_{std::move(read_only)} {}

  void start(const tool_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    const std::lock_guard lock{queue_->mutex_};
    queue_->waiting_.push_back(
        {call, std::move(chunks), std::move(done), !read_only_.contains(call.name), configured_});
    queue_->on_call_();
  }

  void start(const hook_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    configured_->start(call, std::move(chunks), std::move(done));
  }

private:
  std::shared_ptr<tool_queue> queue_;
  std::shared_ptr<tool_backend> configured_;
  key_set read_only_;
};

tl::expected<run_backends, std::string> tool_queue::accept(const pb::Needs& needs) {
  auto accepted = usual_->accept(needs);
  if (accepted) {
    const auto& read_only = needs.read_only_tools();
    accepted->tools = std::make_shared<backend>(shared_from_this(), std::move(accepted->tools),
                                                key_set{read_only.begin(), read_only.end()});
  }
  return accepted;
}

std::optional<queued_tool_call> tool_queue::collect() {
  const std::lock_guard lock{mutex_};
  if (waiting_.empty()) {
    return std::nullopt;
  }
  queued_tool_call first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

}  // namespace mkfan
