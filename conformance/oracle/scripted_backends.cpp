#include "conformance/oracle/scripted_backends.hpp"

#include <mutex>

#include "conformance/oracle/consultation.pb.h"
#include "conformance/oracle/oracle.hpp"
#include "conformance/oracle/questioner.hpp"
#include "runtime/host/list_tools.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

/// A call to a tool or a hook brings no deadline of its own.
constexpr std::chrono::seconds scripted_tool_deadline{30};

call_result consult(scripted_oracle& oracle, const value& question) {
  if (question["built_in"].truthy() && !oracle.scripts_tool(question["tool"].text())) {
    return decode_call(parse<pb::Call>(question["built_in"].text()));
  }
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

/// A list tool is a part of the machine's logic, so it is run unless the script answers for it.
std::string built_in_result(const tool_call& call, list_store& lists) try {
  if (!is_list_tool(call.name)) {
    return {};
  }
  pb::Call result;
  encode_call(call_list_tool(call.name, call.input, lists), result);
  return result.SerializeAsString();
} catch (const store_error&) {
  return {};
}

class consulting_backend final : public model_backend, public tool_backend {
public:
  consulting_backend(const std::shared_ptr<transport>& messages, const std::string& script)
      : script_{messages, script} {}

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    script_.ask(value_map{{"system", call.system},
                          {"user", call.user},
                          {"reason", call.reason},
                          {"conditions", call.conditions}},
                deadline, std::move(done));
  }

  void start(const tool_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    ask(value_map{{"tool", call.name}, {"input", call.input}, {"built_in", built_in_result(call, *chunks)}},
        *chunks, std::move(done));
  }

  void start(const hook_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    ask(value_map{{"hook", call.name}, {"context", call.context}, {"output", call.output}}, *chunks,
        std::move(done));
  }

private:
  /// A case's lists are nearly always small enough to be resident, so reading them here seldom waits.
  void ask(const value& question, chunk_source& chunks, call_handler done) {
    value whole;
    try {
      whole = materialize(question, chunks);
    } catch (const store_error& cause) {
      done({.status = call_status::failed, .text = cause.what()});
      return;
    }
    script_.ask(whole, scripted_tool_deadline, std::move(done));
  }

  questioner script_;
};

/// Gives a repeated question its first answer, so that it takes only one place in the script's sequences.
class answerer {
public:
  explicit answerer(value script) : oracle_{std::move(script)} {}

  [[nodiscard]] std::string answer_to(const pb::ScriptQuestion& asked) {
    const std::lock_guard lock{mutex_};
    if (!given_.contains(asked.id())) {
      pb::ScriptAnswer reply;
      reply.set_id(asked.id());
      encode_call(consult(oracle_, decode_value(asked.call())), *reply.mutable_result());
      given_[asked.id()] = reply.SerializeAsString();
    }
    return given_.at(asked.id());
  }

private:
  std::mutex mutex_;
  scripted_oracle oracle_;
  std::map<std::uint64_t, std::string> given_;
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
    return run_backends{.routes = {{{.name = "script"}, backend}}, .tools = backend};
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

script_server::script_server(const std::shared_ptr<transport>& messages, value script)
    : name_{new_script_name()} {
  const auto answers = std::make_shared<answerer>(std::move(script));
  subscription_ =
      messages->subscribe(script_subject(name_), [answers, &replies = *messages](const std::string& bytes) {
        pb::ScriptQuestion asked;
        if (!asked.ParseFromString(bytes) || !is_valid_name(asked.reply_to())) {
          return;
        }
        try {
          replies.publish(script_subject(asked.reply_to()), answers->answer_to(asked));
        } catch (const malformed&) {
          return;
        }
      });
}

}  // namespace mkfan
