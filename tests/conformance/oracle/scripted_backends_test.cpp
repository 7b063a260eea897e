#include "conformance/oracle/scripted_backends.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "wire/local/local_transport.hpp"

namespace mkfan {
namespace {

/// Loses the messages whose numbers `loses` names, counting from 1.
class lossy_transport final : public transport {
public:
  explicit lossy_transport(bool (*loses)(int)) : loses_{loses} {}

  void publish(const std::string& subject, std::string message) override {
    if (!loses_(++sent_)) {
      inner_->publish(subject, std::move(message));
    }
  }

  subscription subscribe(const std::string& subject, handler receive) override {
    return inner_->subscribe(subject, std::move(receive));
  }

private:
  bool (*loses_)(int);
  std::atomic<int> sent_ = 0;
  std::shared_ptr<transport> inner_ = make_local_transport();
};

class consulted_script {
public:
  explicit consulted_script(bool (*loses)(int)) : messages_{std::make_shared<lossy_transport>(loses)} {
    pb::Needs needs;
    needs.set_oracle(server_.name());
    backends_ = with_scripted_runs(nullptr, messages_)->accept(needs).value();
  }

  [[nodiscard]] call_result produce(std::chrono::milliseconds deadline) const {
    const auto result = std::make_shared<std::promise<call_result>>();
    backends_.routes.front().model->start(
        {}, deadline, [result](call_result given) { result->set_value(std::move(given)); });
    return result->get_future().get();
  }

private:
  std::shared_ptr<transport> messages_;
  script_server server_{messages_, value_map{{"llm", value_map{{"produce", value_list{"first", "second"}}}}}};
  run_backends backends_;
};

TEST(ScriptedBackend, RepeatsAQuestionThatWasLostAndUsesOneAnswerOfTheScript) {
  const consulted_script script{
      [](int number) { return number == 1 || number == 3; }};  // A question, then its answer.
  EXPECT_EQ(script.produce(std::chrono::minutes{1}).text, "first");
  EXPECT_EQ(script.produce(std::chrono::minutes{1}).text, "second");
}

TEST(ScriptedBackend, GivesUpAtTheDeadline) {
  const consulted_script script{[](int /*number*/) { return true; }};
  EXPECT_EQ(script.produce(std::chrono::milliseconds{1}).status, call_status::transient);
}

}  // namespace
}  // namespace mkfan
