#include "workers/providers/remote_backend.hpp"

#include <fmt/format.h>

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
    const refused_fields& refused = refused_[model];
    return {.fields = api_->fields(call, refused),
            .call = call,
            .cap_was_refused =
                refused.contains("max_tokens", {}) || refused.contains("max_completion_tokens", {})};
  }

  call_result conclude(const std::string& model, const sent_request& sent, const http_reply& reply) {
    attempt_outcome outcome = read_outcome(*api_, sent, reply, key_, std::chrono::system_clock::now());
    if (outcome.result.status == call_status::adjusted) {
      const std::lock_guard lock{mutex_};
      refused_[model].add(outcome.refused_field, sent.fields[outcome.refused_field]);
    }
    if (outcome.result.status == call_status::fatal) {
      outcome.result.text += remedy(reply.status, model);
    }
    outcome.result.model = model;
    return std::move(outcome.result);
  }

  /// Names the part of the config that the provider's own message cannot know of.
  [[nodiscard]] std::string remedy(int http_status, const std::string& model) const {
    if (http_status == 401) {
      return api_->provider().api_key_env.empty() ? "; name the variable that holds the key in 'api_key_env'"
                                                  : "; check the key in " + api_->provider().api_key_env;
    }
    if (http_status == 404 || http_status == 405) {
      return fmt::format("; check the model '{}' and the address {}", model,
                         public_url(api_->endpoint({}).url));
    }
    return {};
  }

  const std::unique_ptr<dialect> api_;
  const std::string key_;
  std::mutex mutex_;
  std::map<std::string, refused_fields> refused_;  ///< By model.
  http_client client_;                             ///< Last, so that its thread stops first.
};

}  // namespace

std::shared_ptr<model_backend> make_remote_backend(std::unique_ptr<dialect> api, std::string key) {
  return std::make_shared<remote_backend>(std::move(api), std::move(key));
}

}  // namespace mkfan
