#include "workers/providers/remote_backend.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "workers/http/client.hpp"
#include "workers/providers/exchange.hpp"
#include "workers/providers/providers.hpp"
#include "workers/providers/remote_batches.hpp"

namespace mkfan {
namespace {

/// What authorises a request. A renewed key makes a new one.
struct credentials {
  std::string key;
  std::vector<std::string> headers;
  std::vector<std::string> former_keys;
};

http_endpoint without_headers(http_endpoint endpoint) {
  endpoint.headers.clear();
  return endpoint;
}

class remote_backend final : public model_backend {
public:
  remote_backend(std::unique_ptr<dialect> api, const std::string& key, key_reader reread)
      : api_{std::move(api)},
        reread_{std::move(reread)},
        credentials_{std::make_shared<credentials>(credentials{key, api_->endpoint(key).headers})},
        client_{without_headers(api_->endpoint({}))} {}

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    const std::string& model = model_for(api_->provider(), call);
    sent_request sent = prepare(model, call);
    std::shared_ptr<const credentials> used = current_credentials();
    http_request request{
        .body = api_->body(sent.call, sent.fields), .deadline = deadline, .headers = used->headers};
    request.done = [this, &model, sent = std::move(sent), used = std::move(used), done = std::move(done)](
                       const http_reply& reply) { done(conclude(model, sent, *used, reply)); };
    client_.post(std::move(request));
  }

  batch_api* batches() override { return batches_.get(); }

private:
  live_backend shared_with_batches() {
    return {.api = *api_,
            .key = [this] { return current_credentials()->key; },
            .history =
                [this](const std::string& model) {
                  const std::lock_guard lock{mutex_};
                  return histories_[model];
                },
            .conclude =
                [this](const sent_request& sent, const std::string& used_key, const http_reply& reply) {
                  return conclude(model_for(api_->provider(), sent.call), sent, {.key = used_key}, reply);
                }};
  }

  sent_request prepare(const std::string& model, const model_call& call) {
    const std::lock_guard lock{mutex_};
    return request_for(*api_, call, histories_[model]);
  }

  call_result conclude(const std::string& model, const sent_request& sent, const credentials& used,
                       const http_reply& reply) {
    const std::shared_ptr<const credentials> latest = current_credentials();
    exchange_result exchange =
        read_exchange(*api_, sent, reply, latest->key, std::chrono::system_clock::now(), latest->former_keys);
    remember(model, sent, exchange);
    if (exchange.key_was_rejected) {
      renew_key(used, exchange.result);
    } else if (exchange.result.status == call_status::fatal) {
      exchange.result.text += remedy(reply.status, model);
    }
    exchange.result.model = model;
    return std::move(exchange.result);
  }

  void remember(const std::string& model, const sent_request& sent, const exchange_result& exchange) {
    const std::lock_guard lock{mutex_};
    model_history& history = histories_[model];
    if (exchange.system_was_refused) {
      history.refuses_system = true;
    } else if (exchange.result.status == call_status::adjusted) {
      history.refused.add(exchange.refused_field, sent.fields[exchange.refused_field]);
    } else if (exchange.result.status == call_status::ok) {  // A window that failed may not fit in memory.
      history.window = std::max(history.window, sent.fields["num_ctx"].integer_or(0));
    }
  }

  std::shared_ptr<const credentials> current_credentials() {
    const std::lock_guard lock{mutex_};
    return credentials_;
  }

  /// Has the call sent again if there is another key than the rejected one. Each repeat so takes a change
  /// to a file, and they come to an end.
  void renew_key(const credentials& rejected, call_result& result) {
    const std::optional<api_key> found = reread_ ? reread_() : std::nullopt;
    const std::lock_guard lock{mutex_};
    if (found && found->text != credentials_->key) {
      std::vector<std::string> former = credentials_->former_keys;
      former.push_back(credentials_->key);
      credentials_ = std::make_shared<credentials>(
          credentials{found->text, api_->endpoint(found->text).headers, std::move(former)});
    }
    if (credentials_->key == rejected.key) {
      result.text += key_remedy(found);
    } else {
      result.status = call_status::adjusted;
      result.text =
          "the key was rejected; going on with the new one" + (found ? " from " + found->origin : "");
    }
  }

  [[nodiscard]] std::string key_remedy(const std::optional<api_key>& found) const {
    const provider_config& provider = api_->provider();
    if (found) {
      return "; the key came from " + found->origin;
    }
    const std::string& place = provider.api_key_file.empty() ? provider.api_key_env : provider.api_key_file;
    return place.empty() ? "; name the variable that holds the key in 'api_key_env'"
                         : "; check the key in " + place;
  }

  /// Names the part of the config that the provider's own message cannot know of.
  [[nodiscard]] std::string remedy(int http_status, const std::string& model) const {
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
  const key_reader reread_;
  std::mutex mutex_;
  std::shared_ptr<const credentials> credentials_;
  std::map<std::string, model_history> histories_;  ///< By model.
  const std::unique_ptr<batch_api> batches_ = make_remote_batches(shared_with_batches());
  http_client client_;  ///< Last, so that its thread stops first.
};

}  // namespace

std::shared_ptr<model_backend> make_remote_backend(std::unique_ptr<dialect> api, const std::string& key,
                                                   key_reader reread) {
  return std::make_shared<remote_backend>(std::move(api), key, std::move(reread));
}

}  // namespace mkfan
