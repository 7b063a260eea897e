#pragma once

#include <gmock/gmock.h>

#include <future>

#include "tests/support/values.hpp"
#include "workers/providers/exchange.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {

inline constexpr std::string_view test_key = "sk-test-0123456789abcdef";

inline value json(std::string_view text) {
  return parse_json(text).value();
}

/// Every tier has the model `m`, and the balanced one has `params`.
inline provider_config provider_at(std::string base_url, std::string_view params = "{}") {
  return {.name = "test",
          .base_url = std::move(base_url),
          .api_key_env = "TEST_KEY",
          .tiers = {{{"m"}, {"m", json(params).entries()}, {"m"}}}};
}

inline std::unique_ptr<dialect> openai_api(std::string_view params = "{}") {
  return make_openai_dialect(provider_at("https://models.test/v1", params));
}

inline std::unique_ptr<dialect> anthropic_api(std::string_view params = "{}") {
  return make_anthropic_dialect(provider_at("https://models.test", params));
}

inline provider_config ollama_at(std::string base_url, std::string_view params = "{}") {
  provider_config provider = provider_at(std::move(base_url), params);
  provider.protocol = provider_protocol::ollama;
  return provider;
}

inline std::unique_ptr<dialect> ollama_api(std::string_view params = "{}") {
  return make_ollama_dialect(ollama_at("https://models.test", params));
}

inline value body_of(const dialect& api, const model_call& call) {
  return json(api.body(call, api.fields(call, {})));
}

inline const model_call produce_call{.system = "S", .user = "U", .temperature = 0.4};
inline const model_call judge_call{.system = "S", .user = "U", .conditions = 2};

/// What `reply` means for a produce call of 40 bytes, at the start of 1970.
inline call_result result_of(const dialect& api, const http_reply& reply) {
  return read_exchange(api, {.fields = api.fields(produce_call, {}), .call = {.user = std::string(40, 'u')}},
                       reply, test_key, {})
      .result;
}

inline call_result attempt(model_backend& backend, const model_call& call,
                           std::chrono::milliseconds deadline = std::chrono::minutes{2}) {
  const auto result = std::make_shared<std::promise<call_result>>();
  backend.start(call, deadline, [result](call_result got) { result->set_value(std::move(got)); });
  return result->get_future().get();
}

}  // namespace mkfan
