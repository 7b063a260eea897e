#include "conformance/oracle/scripted_backends.hpp"

#include <fmt/format.h>

#include <future>
#include <mutex>

#include "base/os/random.hpp"
#include "conformance/oracle/oracle.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

std::string subject_of(const std::string& name) {
  return "script." + name;
}

std::string new_name() {
  return fmt::format("{:016x}", secure_random());
}

call_result consult(scripted_oracle& oracle, const value& question) {
  if (question.entries().contains("tool")) {
    return oracle.answer(tool_call{question["tool"].text(), question["input"]});
  }
  if (question.entries().contains("hook")) {
    return oracle.answer(hook_call{question["hook"].text(), question["context"], question["output"]});
  }
  return oracle.answer(
      model_call{.system = question["system"].text(),
                 .user = question["user"].text(),
                 .reason = question["reason"].truthy(),
                 .conditions = static_cast<std::size_t>(question["conditions"].integer_or(0))});
}

class consulting_backend final : public model_backend, public tool_backend {
public:
  consulting_backend(std::shared_ptr<transport> messages, std::string server)
      : messages_{std::move(messages)},
        server_{std::move(server)},
        subscription_{
            messages_->subscribe(subject_of(name_), [this](const std::string& bytes) { hear(bytes); })} {}

  void start(const model_call& call, std::chrono::milliseconds /*deadline*/, call_handler done) override {
    ask(value_map{{"system", call.system},
                  {"user", call.user},
                  {"reason", call.reason},
                  {"conditions", call.conditions}},
        no_chunks(), std::move(done));
  }

  void start(const tool_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    ask(value_map{{"tool", call.name}, {"input", call.input}}, *chunks, std::move(done));
  }

  void start(const hook_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    ask(value_map{{"hook", call.name}, {"context", call.context}, {"output", call.output}}, *chunks,
        std::move(done));
  }

private:
  /// A case's lists are nearly always small enough to be resident, so reading them here seldom waits.
  void ask(const value& question, chunk_source& chunks, call_handler done) {
    pb::Envelope message;
    pb::Consultation& asked = *message.mutable_consultation();
    try {
      asked.set_question(encode_value(materialize(question, chunks)));
    } catch (const store_error& cause) {
      done({.status = call_status::failed, .text = cause.what()});
      return;
    }
    asked.set_id(secure_random());
    asked.set_reply_to(name_);
    {
      const std::lock_guard lock{mutex_};
      waiting_.emplace(asked.id(), std::move(done));
    }
    messages_->publish(subject_of(server_), seal_envelope(message, name_));
  }

  void hear(const std::string& bytes) {
    const auto message = open_envelope(bytes);
    const std::lock_guard lock{mutex_};
    if (const auto asker = waiting_.extract(message ? message->consultation().id() : 0)) {
      asker.mapped()(decode_call(message->consultation().answer()));
    }
  }

  std::shared_ptr<transport> messages_;
  std::string server_;
  std::string name_ = new_name();
  std::mutex mutex_;
  std::map<std::uint64_t, call_handler> waiting_;
  transport::subscription subscription_;
};

class scripted_backends final : public backend_factory {
public:
  scripted_backends(std::shared_ptr<backend_factory> real, std::shared_ptr<transport> messages)
      : real_{std::move(real)}, messages_{std::move(messages)} {}

  tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override {
    if (!is_valid_name(needs.oracle())) {
      return real_ ? real_->accept(needs) : tl::unexpected<std::string>{"this node runs only scripts"};
    }
    const auto backend = std::make_shared<consulting_backend>(messages_, needs.oracle());
    return run_backends{.provider = {.name = "script"}, .model = backend, .tools = backend};
  }

private:
  std::shared_ptr<backend_factory> real_;
  std::shared_ptr<transport> messages_;
};

}  // namespace

std::shared_ptr<backend_factory> with_scripted_runs(std::shared_ptr<backend_factory> real,
                                                    std::shared_ptr<transport> messages) {
  return std::make_shared<scripted_backends>(std::move(real), std::move(messages));
}

script_server::script_server(const std::shared_ptr<transport>& messages, value script) : name_{new_name()} {
  struct shared {
    std::mutex mutex;
    scripted_oracle oracle{{}};
    std::once_flag first_message;
    std::promise<void> listening;
  };
  const auto state = std::make_shared<shared>();
  state->oracle = scripted_oracle{std::move(script)};
  const std::future<void> echo = state->listening.get_future();
  subscription_ =
      messages->subscribe(subject_of(name_), [state, &replies = *messages](const std::string& bytes) {
        std::call_once(state->first_message, [&] { state->listening.set_value(); });
        auto message = open_envelope(bytes);
        if (!message || !is_valid_name(message->consultation().reply_to())) {
          return;
        }
        pb::Consultation& asked = *message->mutable_consultation();
        try {
          const std::lock_guard lock{state->mutex};
          encode_call(consult(state->oracle, decode_value(asked.question())), *asked.mutable_answer());
        } catch (const malformed&) {
          return;
        }
        asked.clear_question();
        replies.publish(subject_of(asked.reply_to()), seal_envelope(*message, "script"));
      });
  // A question is asked only once, so the subscription must stand before the run does. An echo proves it.
  messages->publish(subject_of(name_), {});
  echo.wait_for(std::chrono::seconds{5});
}

}  // namespace mkfan
