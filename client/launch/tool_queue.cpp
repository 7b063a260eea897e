#include "client/launch/tool_queue.hpp"

#include "frontends/terminal/interrupts.hpp"

namespace mkfan {

class tool_desk::counter final : public tool_backend {
public:
  counter(std::shared_ptr<tool_desk> desk, std::shared_ptr<tool_backend> configured, key_set read_only)
      : desk_{std::move(desk)}, configured_{std::move(configured)}, read_only_{std::move(read_only)} {}

  void start(const tool_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    const std::lock_guard lock{desk_->mutex_};
    desk_->waiting_.push_back(
        {call, std::move(chunks), std::move(done), !read_only_.contains(call.name), configured_});
    interrupts::wake();
  }

  void start(const hook_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    configured_->start(call, std::move(chunks), std::move(done));
  }

private:
  std::shared_ptr<tool_desk> desk_;
  std::shared_ptr<tool_backend> configured_;
  key_set read_only_;
};

tl::expected<run_backends, std::string> tool_desk::accept(const pb::Needs& needs) {
  auto terms = usual_->accept(needs);
  if (terms) {
    const auto& read_only = needs.read_only_tools();
    terms->tools = std::make_shared<counter>(shared_from_this(), std::move(terms->tools),
                                             key_set{read_only.begin(), read_only.end()});
  }
  return terms;
}

std::optional<errand> tool_desk::collect() {
  const std::lock_guard lock{mutex_};
  if (waiting_.empty()) {
    return std::nullopt;
  }
  errand first = std::move(waiting_.front());
  waiting_.pop_front();
  return first;
}

}  // namespace mkfan
