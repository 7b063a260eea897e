#include "workers/providers/remote_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "workers/http/client.hpp"
#include "workers/providers/outcome.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

class remote_backend final : public model_backend {
public:
  remote_backend(std::unique_ptr<dialect> api, std::string key)
      : api_{std::move(api)}, key_{std::move(key)}, client_{api_->endpoint(key_)} {}

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    const std::string& model = model_for(api_->provider(), call);
    sent_request sent = prepare(model, call);
    http_request request{.body = api_->body(call, sent.fields), .deadline = deadline};
    request.done = [this, &model, sent = std::move(sent), done = std::move(done)](const http_reply& reply) {
      done(conclude(model, sent, reply));
    };
    client_.post(std::move(request));
  }

private:
  sent_request prepare(const std::string& model, const model_call& call) {
    const std::lock_guard lock{mutex_};
    const model_history& history = histories_[model];
    const refused_fields& refused = history.refused;
    return {.fields = api_->fields(call, history),
            .call = call,
            .cap_was_refused =
                refused.contains("max_tokens", {}) || refused.contains("max_completion_tokens", {})};
  }

  call_result conclude(const std::string& model, const sent_request& sent, const http_reply& reply) {
    attempt_outcome outcome = read_outcome(*api_, sent, reply, key_, std::chrono::system_clock::now());
    remember(model, sent, outcome);
    if (outcome.result.status == call_status::fatal) {
      outcome.result.text += remedy(reply.status, model);
    }
    outcome.result.model = model;
    return std::move(outcome.result);
  }

  void remember(const std::string& model, const sent_request& sent, const attempt_outcome& outcome) {
    const std::lock_guard lock{mutex_};
    model_history& history = histories_[model];
    if (outcome.result.status == call_status::adjusted) {
      history.refused.add(outcome.refused_field, sent.fields[outcome.refused_field]);
    } else if (outcome.result.status == call_status::ok) {  // A window that failed may not fit in memory.
      history.window = std::max(history.window, sent.fields["num_ctx"].integer_or(0));
    }
  }

  /// Names the part of the config that the provider's own message cannot know of.
  [[nodiscard]] std::string remedy(int http_status, const std::string& model) const {
    if (http_status == 401) {
      return api_->provider().api_key_env.empty() ? "; name the variable that holds the key in 'api_key_env'"
                                                  : "; check the key in " + api_->provider().api_key_env;
    }
    if (http_status == 404 || http_status == 405) {
      const bool is_ollama = api_->provider().protocol == provider_protocol::ollama;
      return fmt::format(
          "; check the model '{}' and the address {}{}", model, public_url(api_->endpoint({}).url),
          is_ollama ? "; `ollama pull` gets a model, and any other server needs 'protocol: openai_compat'"
                    : "");
    }
    return {};
  }

  const std::unique_ptr<dialect> api_;
  const std::string key_;
  std::mutex mutex_;
  std::map<std::string, model_history> histories_;  ///< By model.
  http_client client_;                              ///< Last, so that its thread stops first.
};

}  // namespace

std::shared_ptr<model_backend> make_remote_backend(std::unique_ptr<dialect> api, std::string key) {
  return std::make_shared<remote_backend>(std::move(api), std::move(key));
}

}  // namespace mkfan
