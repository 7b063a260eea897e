#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files/files.hpp"
#include "base/text.hpp"
#include "runtime/check/findings.hpp"
#include "workers/config/config.hpp"
#include "workers/config/config_check.hpp"
#include "workers/config/prices.hpp"
#include "workers/http/message.hpp"

namespace mkfan {
namespace {

struct known_service {
  std::string_view name;
  std::string_view base_url;
  std::string_view key_variable;
  std::string_view url_variable;  ///< The service's own SDK obeys it, and so mklang does.
};

constexpr known_service known_services[] = {
    {"anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"},
    {"azure", "", "AZURE_OPENAI_API_KEY"},
    {"deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY"},
    {"google", "https://generativelanguage.googleapis.com/v1beta/openai", "GEMINI_API_KEY"},
    {"hetzner", "https://inference.hetzner.com/api/v1", "HETZNER_INFERENCE_API_KEY"},
    {"local", "http://localhost:11434/v1", "LOCAL_API_KEY"},
    {"mistral", "https://api.mistral.ai/v1", "MISTRAL_API_KEY"},
    {"openai", "https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL"},
    {"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
    {"xai", "https://api.x.ai/v1", "XAI_API_KEY"}};

constexpr std::string_view ollama_url = "http://localhost:11434";

const known_service* find_service(std::string_view name) {
  const auto* found = std::ranges::find(known_services, name, &known_service::name);
  return found == std::end(known_services) ? nullptr : found;
}

[[noreturn]] void refuse(const runtime_config& config, const yaml_path& path, diagnostic finding) {
  finding.where = config.document.at_key(path, {}).where;
  throw input_error{std::move(finding)};
}

[[noreturn]] void refuse_unknown(const runtime_config& config, const std::string& name,
                                 const yaml_path& path) {
  const std::vector<std::string> names = provider_names(config);
  refuse(config, path,
         {.code = "unknown-provider",
          .message = fmt::format("the config has no provider '{}'", name),
          .remedy = findings{config.document}.suggest(name, names)});
}

provider_protocol protocol_of(const runtime_config& config, const std::string& name, const value& block) {
  if (speaks_anthropic(name, block)) {
    return provider_protocol::anthropic;
  }
  if (speaks_ollama(name, block)) {
    return provider_protocol::ollama;
  }
  if (block["protocol"].text() != "openai_compat" && find_service(name) == nullptr) {
    refuse(
        config, {"providers", name},
        {.code = "unknown-protocol",
         .message = fmt::format("provider '{}' is not built in, and does not say which API it speaks", name),
         .remedy = "add 'protocol: openai_compat', 'protocol: anthropic' or 'protocol: ollama'"});
  }
  return provider_protocol::openai;
}

/// Text that is sent in a header, where a line break would start another.
std::string header_text(std::string_view given, const std::string& source) {
  std::string text{trim(given)};
  if (!std::ranges::all_of(text, [](char c) { return c > ' ' && c < '\x7F'; })) {
    throw input_error{
        diagnostic{.code = "malformed-key",
                   .message = source + " holds a blank, a line break or a character that is not ASCII",
                   .remedy = "paste it again, with nothing around it"}};
  }
  return text;
}

std::string header_variable(const runtime_config& config, const std::string& variable) {
  return header_text(config.environment.get(variable),
                     variable + " in " + config.environment.source_of(variable));
}

/// OpenAI's SDK sends these, so under mklang they decide whose bill a call goes on.
std::vector<std::string> openai_account_headers(const runtime_config& config) {
  std::vector<std::string> headers;
  for (const auto& [header, variable] : {std::pair{"OpenAI-Organization: ", "OPENAI_ORG_ID"},
                                         std::pair{"OpenAI-Project: ", "OPENAI_PROJECT_ID"}}) {
    if (const std::string id = header_variable(config, variable); !id.empty()) {
      headers.push_back(header + id);
    }
  }
  return headers;
}

/// The cache knows a pool by its first address, so their order in the config must not count.
void read_addresses(const value& given, provider_config& provider) {
  std::set<std::string> urls;
  for (const value& each : given.items()) {
    urls.insert(each.text());
  }
  provider.base_url = urls.empty() ? given.text() : *urls.begin();
  if (urls.size() > 1) {
    provider.pool.assign(urls.begin(), urls.end());
  }
}

/// A key goes only where its block says: no service's address stands in for another's, and a customary
/// variable is read only for the service's own address.
void read_connection(const runtime_config& config, const value& block, provider_config& provider) {
  provider.protocol = protocol_of(config, provider.name, block);
  read_addresses(block["base_url"], provider);
  provider.api_key_env = block["api_key_env"].text();
  provider.api_key_file = block["api_key_file"].text();
  if (provider.api_key_file.starts_with("~/")) {
    provider.api_key_file.replace(0, 1, config.environment.get("HOME"));
  }
  const known_service* service = find_service(provider.name);
  const bool is_ollama = provider.protocol == provider_protocol::ollama;
  const bool usual_api =
      is_ollama ? provider.name == "local"
                : (provider.protocol == provider_protocol::anthropic) == (provider.name == "anthropic");
  std::string_view usual_url = service != nullptr ? service->base_url : "";
  if (is_ollama && usual_api && provider.base_url != usual_url) {
    usual_url = ollama_url;
  }
  if (provider.base_url.empty() && service != nullptr && usual_api) {
    const std::string moved = config.environment.get(std::string{service->url_variable});
    provider.base_url = moved.empty() ? usual_url : moved;
  }
  if (host_of(provider.base_url).empty()) {
    const bool has_variable = service != nullptr && !provider.base_url.empty();
    refuse(config, {"providers", provider.name},
           {.code = "no-base-url",
            .message = has_variable ? fmt::format("{} is not an http or https URL", service->url_variable)
                                    : fmt::format("provider '{}' has no 'base_url'", provider.name),
            .remedy = "give its address in full, as in 'base_url: http://localhost:8000/v1'"});
  }
  if (provider.api_key_env.empty() && service != nullptr && provider.base_url == usual_url &&
      provider.pool.empty()) {
    provider.api_key_env = service->key_variable;
  }
  provider.key_required = !provider.api_key_env.empty() && provider.name != "local";
  if (provider.name == "openai") {
    provider.headers = openai_account_headers(config);
  }
  provider.ca_file = config.environment.get("SSL_CERT_FILE");
}

std::optional<double> optional_number(const value& content) {
  return content.is_null() ? std::nullopt : std::optional{content.number_or(0)};
}

provider_limits read_limits(const value& limits) {
  provider_limits read{.requests_per_minute = optional_number(limits["requests_per_minute"]),
                       .tokens_per_minute = optional_number(limits["tokens_per_minute"]),
                       .timeout_seconds = optional_number(limits["timeout_seconds"])};
  if (const std::optional<double> retries = optional_number(limits["retries"])) {
    read.retries = static_cast<std::int64_t>(*retries);
  }
  return read;
}

batch_config read_batch(const value& batch, const provider_config& provider) {
  const std::string& name = provider.name;
  const bool may_have_it =
      find_service(name) == nullptr || name == "openai" || name == "azure" || name == "anthropic";
  const bool is_in_protocol =
      provider.protocol == provider_protocol::openai || provider.protocol == provider_protocol::anthropic;
  const batch_config usual;
  return {.is_offered = is_in_protocol && (may_have_it || batch.if_map() != nullptr),
          .poll_seconds = batch["poll_seconds"].number_or(usual.poll_seconds),
          .price_share = batch["price_share"].number_or(usual.price_share)};
}

void read_models(const value& block, provider_config& provider) {
  for (const model_tier tier : {model_tier::fast, model_tier::balanced, model_tier::reasoning}) {
    const std::string_view name = to_string(tier);
    const value& model = block["tiers"][name];  // Only `sim` may leave it out.
    provider.tiers.at(static_cast<std::size_t>(tier)) = {model.is_null() ? "sim" : model.text(),
                                                         block["params"][name].entries()};
  }
  provider.judge = block["judge"].text();
  provider.judge_params = block["params"]["judge"].entries();
  read_prices(block["prices"], provider);
}

/// A block that sends every call to other providers needs no address.
bool names_own_model(const value& block) {
  return !block["judge"].text().empty() ||
         std::ranges::any_of(block["tiers"].entries(),
                             [](const auto& tier) { return !tier.second.text().empty(); });
}

advice missing_key_remedy(const runtime_config& config, const std::string& variable) {
  // The project is the machine's, which surprises whoever has just set up the current folder.
  if (std::error_code absent;
      config.layer == config_layer::built_in && std::filesystem::exists("config/runtime.yaml", absent)) {
    return advise("config-of-other-project", {{"project", config.project_folder}});
  }
  return advise("provide-key", {{"variable", variable}, {"project", config.project_folder}});
}

}  // namespace

int stored_number(provider_protocol protocol) {
  switch (protocol) {
    case provider_protocol::openai:
      return 0;
    case provider_protocol::anthropic:
      return 1;
    case provider_protocol::sim:
      return 2;
    case provider_protocol::ollama:
      break;
  }
  return 3;
}

std::vector<std::string> provider_config::models() const {
  std::set<std::string> names{tiers[0].model, tiers[1].model, tiers[2].model, judge};
  names.erase("");
  return {names.begin(), names.end()};
}

std::vector<std::string> provider_names(const runtime_config& config) {
  const value_map& blocks = config.document.root["providers"].entries();
  std::vector<std::string> names = blocks.keys();
  if (!blocks.contains("sim")) {
    names.emplace_back("sim");
  }
  return names;
}

provider_config find_provider(const runtime_config& config, const std::string& name) {
  const std::string& chosen = name.empty() ? config.document.root["active"].text() : name;
  const value& block = config.document.root["providers"][chosen];
  if (block.is_null() && chosen != "sim") {
    refuse_unknown(config, chosen, {name.empty() ? "active" : "providers"});
  }
  return read_provider(config, chosen, block);
}

provider_config read_provider(const runtime_config& config, const std::string& name, const value& block) {
  provider_config provider{.name = name};
  if (provider.name == "sim") {
    provider.protocol = provider_protocol::sim;
    if (const std::optional<double> latency = optional_number(block["latency_ms"])) {
      provider.latency = std::chrono::milliseconds{static_cast<std::int64_t>(*latency)};
    }
  } else if (names_own_model(block)) {
    read_connection(config, block, provider);
  }
  read_models(block, provider);
  for (const value& reason : block["finish_reasons"].items()) {
    provider.finish_reasons.push_back(reason.text());
  }
  if (const bool* shows = block["shows_schema"].if_bool()) {
    provider.shows_schema = *shows;
  }
  provider.limits = read_limits(block["limits"]);
  provider.batch = read_batch(block["batch"], provider);
  return provider;
}

std::string provider_key(const runtime_config& config, const provider_config& provider) {
  const std::string& variable = provider.api_key_env;
  std::string key = header_variable(config, variable);
  if (key.empty() && !provider.api_key_file.empty()) {
    key = header_text(read_document(provider.api_key_file), provider.api_key_file);
  }
  if (key.empty() && provider.key_required) {
    throw input_error{diagnostic{
        .code = "missing-key",
        .message = fmt::format("provider '{}' needs a key, and {} is not set", provider.name, variable),
        .remedy = missing_key_remedy(config, variable)}};
  }
  return key;
}

std::vector<std::string> key_variables(const runtime_config& config) {
  std::set<std::string> names{"ANTHROPIC_AUTH_TOKEN", "GOOGLE_API_KEY"};
  for (const known_service& service : known_services) {
    names.emplace(service.key_variable);
  }
  for (const auto& [name, block] : config.document.root["providers"].entries()) {
    names.insert(block["api_key_env"].text());
  }
  names.erase("");
  return {names.begin(), names.end()};
}

}  // namespace mkfan
