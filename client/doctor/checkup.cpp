#include "client/doctor/checkup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <set>

#include "base/files/files.hpp"
#include "base/text.hpp"
#include "client/project/machines.hpp"
#include "client/tables/program.hpp"
#include "runtime/check/findings.hpp"
#include "wire/nats/stream_allowance.hpp"
#include "workers/config/config.hpp"
#include "workers/config/headers.hpp"
#include "workers/config/routing.hpp"
#include "workers/http/client.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {
namespace {

namespace fs = std::filesystem;

std::string layer_name(config_layer layer, const advice_wording& word) {
  const std::array<advice, 6> names{
      advise("config-option"), "MKLANG_CONFIG", "project", "user", "system", "built-in"};
  return word(names.at(static_cast<std::size_t>(layer)));
}

[[noreturn]] void fail(std::string code, std::string message, advice remedy = {}) {
  throw input_error{
      diagnostic{.code = std::move(code), .message = std::move(message), .remedy = std::move(remedy)}};
}

std::string describe_provider(const runtime_config& config, const provider_config& provider) {
  if (provider.protocol == provider_protocol::sim) {
    return "simulated";
  }
  if (provider.models().empty()) {
    return "it sends every call to other providers";
  }
  const bool has_key = !provider_key(config, with_headers(config, provider)).empty();
  std::vector<std::string> addresses;
  for (const provider_config& each : endpoints_of(provider)) {
    addresses.push_back(public_url(each.base_url));
  }
  return fmt::format(
      "{}{}, {}", fmt::join(addresses, " and "),
      provider.protocol == provider_protocol::ollama ? " (Ollama's API)" : "",
      !has_key ? "no key needed"
      : config.environment.get(provider.api_key_env).empty()
          ? "the key in " + provider.api_key_file
          : provider.api_key_env + " from " + config.environment.source_of(provider.api_key_env));
}

std::string describe_role(const provider_config& provider) {
  return provider.role == provider_role::own
             ? "active"
             : fmt::format("{} {}",
                           provider.role == provider_role::fallback ? "a fallback, with" : "called for",
                           fmt::join(provider.models(), ", "));
}

std::vector<diagnostic> advice_on(const provider_config& provider) {
  if (provider.protocol != provider_protocol::openai ||
      provider.base_url.find(":11434/") == std::string::npos) {
    return {};
  }
  return {{.level = severity::warning,
           .code = "small-window",
           .message = "this is Ollama's port, and at /v1 it cuts each prompt that is over its default window",
           .remedy = "add 'protocol: ollama' to the provider"}};
}

std::string describe_call(model_backend& backend, model_tier tier, bool as_judge) {
  constexpr std::chrono::minutes patience{2};
  const model_call call{
      .tier = tier, .user = R"(Reply with only this JSON: {"choice": 1})", .conditions = as_judge ? 1U : 0U};
  call_result result{.status = call_status::adjusted};
  while (result.status == call_status::adjusted) {
    const auto reply = std::make_shared<std::promise<call_result>>();
    backend.start(call, patience, [reply](call_result got) { reply->set_value(std::move(got)); });
    result = reply->get_future().get();
  }
  if (result.status != call_status::ok) {
    fail("provider-error", fmt::format("model '{}': {}", result.model, result.text));
  }
  if (result.broken_off) {
    fail("provider-error",
         fmt::format("model '{}' ended its reply with '{}'", result.model, result.finish_reason),
         "if that is this provider's word for a whole reply, list it in the provider's 'finish_reasons'");
  }
  if (trim(result.text).empty()) {
    fail("provider-error", fmt::format("model '{}' gave an empty reply", result.model),
         result.truncated ? "it used its whole output cap; raise max_tokens in its params" : "");
  }
  return fmt::format("answered, for {} tokens", result.usage.total());
}

std::string describe_local_store(const store_options& store) {
  const fs::path folder = fs::absolute(store.local_folder());
  fs::path nearest = folder;  // The first run makes the folders that are missing.
  while (access(nearest.c_str(), F_OK) != 0 && nearest.has_relative_path()) {
    nearest = nearest.parent_path();
  }
  if (!is_folder(nearest) || access(nearest.c_str(), W_OK | X_OK) != 0) {
    fail("unwritable-store",
         fmt::format("runs cannot be kept: {} is not a writable folder", nearest.string()),
         advise("other-state-dir"));
  }
  static_cast<void>(open_ports(store).keys->get("doctor"));  // Only a read meets a damaged or newer store.
  return fmt::format("{}, {:.1f} GB free", folder.string(),
                     static_cast<double>(fs::space(nearest).available) / 1e9);
}

std::string describe_cluster(const store_options& store) {
  static_cast<void>(open_ports(store).keys->get("doctor"));
  std::string server =
      fmt::format("{}, JetStream on, namespace {}", without_secrets(store.nats.url), store.nats.name_space);
  const std::optional<stream_allowance> streams = read_stream_allowance(store.nats_with_secrets());
  if (!streams) {
    return server;
  }
  const std::string usage =
      fmt::format("{} of the account's {} streams are in use", streams->used, streams->most);
  if (streams->room_for_runs == 0) {
    fail("too-few-streams", usage + ", which leaves too few for a run", advise("too-few-streams"));
  }
  return fmt::format("{}; {}, so there is room for {} more run{}", server, usage, streams->room_for_runs,
                     streams->room_for_runs == 1 ? "" : "s");
}

class examiner {
public:
  explicit examiner(const checkup_options& options) : options_{options} {}

  checkup run() && {
    if (const std::optional<runtime_config> config = check_config()) {
      check_env_files(*config);
      check_active_provider(*config);
      check_other_providers(*config);
      guard("tools", [&] { check_tools(*make_tool_backend(*config, options_.grants)); });
    }
    guard("machines", [&] { check_machines(); });
    if (options_.store.uses_nats()) {
      guard("nats", [&] { add("nats", describe_cluster(options_.store)); });
    } else {
      guard("store", [&] { add("store", describe_local_store(options_.store)); });
    }
    add("duckdb", has_program("duckdb") ? "found, so Parquet can be read and written"
                                        : "not on the PATH; only Parquet needs it");
    add("pdftotext",
        has_program("pdftotext") ? "found, so PDFs can be read" : "not on the PATH; only PDFs need it");
    add("open files", fmt::format("enough for {} calls in flight", connection_capacity()));
    return std::move(found_);
  }

private:
  void add(std::string name, std::string detail, const std::vector<diagnostic>& findings = {}) {
    const health troubled = has_errors(findings) ? health::error : health::warning;
    found_.items.push_back({std::move(name), findings.empty() ? health::ok : troubled, std::move(detail)});
    found_.diagnostics.insert(found_.diagnostics.end(), findings.begin(), findings.end());
  }

  /// Makes whatever `check` throws the item `name`.
  void guard(const std::string& name, const std::function<void()>& check) {
    try {
      check();
    } catch (const input_error& error) {
      add(name, error.findings().front().message, error.findings());
    } catch (const store_error& error) {
      add(name, error.what(), {{.code = "store-error", .message = error.what()}});
    }
  }

  std::optional<runtime_config> check_config() {
    std::optional<runtime_config> config;
    guard("config", [&] {
      config = load_config(project_, options_.config);
      add("config",
          fmt::format("{} (layer: {})", config->path, layer_name(config->layer, options_.store.word)),
          config->warnings);
    });
    return config;
  }

  void check_env_files(const runtime_config& config) {
    for (const env_file& file : config.environment.files) {
      add(".env", file.path);
    }
    if (config.environment.files.empty()) {
      add(".env", fmt::format("none in {} or {}", project_, user_config_folder()));
    }
  }

  [[nodiscard]] const std::string& active_name(const runtime_config& config) const {
    return options_.provider.empty() ? config.document.root["active"].text() : options_.provider;
  }

  void check_active_provider(const runtime_config& config) {
    in_use_.insert(active_name(config));
    guard("provider " + active_name(config), [&] {
      for (const provider_config& each : find_routing(config, options_.provider).providers) {
        in_use_.insert(each.name);
        guard("provider " + each.name, [&] { check_route(config, each); });
      }
    });
  }

  /// Each address of a pool is called by itself, since the pool would hide one that is dead.
  void check_route(const runtime_config& config, const provider_config& provider) {
    add("provider " + provider.name, describe_role(provider) + ": " + describe_provider(config, provider),
        advice_on(provider));
    if (!options_.call_models || provider.models().empty()) {
      return;
    }
    for (const provider_config& each : endpoints_of(with_headers(config, provider))) {
      const std::string place = !provider.pool.empty()                ? " at " + public_url(each.base_url)
                                : provider.role != provider_role::own ? " at " + provider.name
                                                                      : "";
      call_models(each, *make_model_backend(each, provider_key(config, each)), place);
    }
  }

  void call_models(const provider_config& provider, model_backend& backend, const std::string& place) {
    std::set<std::string> called;
    const auto call_once = [&](const std::string& model, model_tier tier, bool as_judge) {
      if (const std::string name = "model " + model + place; !model.empty() && called.insert(model).second) {
        guard(name, [&] { add(name, describe_call(backend, tier, as_judge)); });
      }
    };
    for (const model_tier tier : {model_tier::fast, model_tier::balanced, model_tier::reasoning}) {
      call_once(provider.tier(tier).model, tier, false);
    }
    call_once(provider.judge, model_tier::balanced, true);
  }

  /// Nobody has keys for them all, so what they lack is said without a diagnostic.
  void check_other_providers(const runtime_config& config) {
    for (const std::string& name : provider_names(config)) {
      if (in_use_.contains(name) || name == "sim") {
        continue;
      }
      try {
        add("provider " + name, describe_provider(config, find_provider(config, name)));
      } catch (const input_error& error) {
        found_.items.push_back({"provider " + name, health::warning, error.findings().front().message});
      }
    }
  }

  void check_tools(const tool_host& host) {
    const auto add_tool = [&](const std::string& name, const tool_traits& traits) {
      std::vector<diagnostic> findings;
      if (!traits.problem.empty()) {
        findings.push_back(
            {.level = severity::warning, .code = "broken-tool", .message = name + ": " + traits.problem});
      }
      add(name, traits.backend, findings);
    };
    for (const std::string& name : host.tool_names()) {
      add_tool("tool " + name, host.tool(name).value_or(tool_traits{}));
    }
    for (const std::string& name : host.bound_hook_names()) {
      add_tool("hook " + name, host.hook(name).value_or(tool_traits{}));
    }
  }

  void check_machines() {
    const machine_listing listing = list_machines(project_);
    add("machines", fmt::format("{} by name, with the standard ones", listing.files.size()),
        listing.warnings);
    for (const machine_root& root : machine_roots(project_)) {
      add("machine root", fmt::format("{} ({}{})", root.folder, to_string(root.origin),
                                      is_folder(root.folder) ? "" : ", absent"));
    }
  }

  const checkup_options& options_;
  const std::string project_ = fs::current_path();
  std::set<std::string> in_use_;  ///< The providers that a run would call.
  checkup found_;
};

}  // namespace

checkup examine(const checkup_options& options) {
  return examiner{options}.run();
}

}  // namespace mkfan
