#include "actors/node/configured_backends.hpp"

#include <fmt/format.h>

#include <system_error>

#include "workers/config/headers.hpp"
#include "workers/config/key_rereader.hpp"
#include "workers/providers/providers.hpp"

namespace mkfan {

configured_backends::configured_backends(runtime_config config, const tool_grants& grants, role part,
                                         std::string provider)
    : config_{std::move(config)},
      tools_{make_tool_backend(config_, grants)},
      role_{part},
      provider_{std::move(provider)} {}

tl::expected<run_backends, std::string> configured_backends::accept(const pb::Needs& needs) {
  if (std::string lack = role_ == role::one_of_many ? first_lack(needs) : ""; !lack.empty()) {
    return tl::unexpected{std::move(lack)};
  }
  try {
    return backends_for(needs);
  } catch (const input_error& refusal) {
    return tl::unexpected{refusal.findings().front().message};
  } catch (const std::system_error& lack) {
    return tl::unexpected{std::string{lack.what()}};
  }
}

run_backends configured_backends::backends_for(const pb::Needs& needs) {
  run_backends accepted{.tools = tools_};
  for (const std::string& name : needs.tools()) {
    if (const std::optional<tool_traits> traits = tools_->tool(name); !traits || traits->idempotent) {
      accepted.idempotent_tools.insert(name);
    }
  }
  if (needs.model()) {
    routing found = find_routing(config_, needs.provider().empty() ? provider_ : needs.provider());
    accepted.routes = routes_of(found);
    accepted.table = std::move(found.table);
  }
  return accepted;
}

const std::vector<route>& configured_backends::routes_of(const routing& found) {
  const std::lock_guard lock{mutex_};
  std::vector<route>& known = routes_[found.providers.front().name];
  if (known.empty()) {
    std::vector<route> opened;
    for (const provider_config& each : found.providers) {
      opened.push_back({each, each.models().empty() ? nullptr
                                                    : make_model_backend(with_headers(config_, each),
                                                                         provider_key(config_, each),
                                                                         key_rereader(config_, each))});
    }
    known = std::move(opened);
  }
  return known;
}

std::string configured_backends::first_lack(const pb::Needs& needs) const {
  for (const std::string& name : needs.tools()) {
    if (!tools_->tool(name)) {
      return fmt::format("the tool '{}' is neither built in nor under `bindings.tools`", name);
    }
  }
  for (const std::string& name : needs.read_only_tools()) {
    if (const std::optional<tool_traits> traits = tools_->tool(name); traits && !traits->read_only) {
      return fmt::format("the run takes the tool '{}' for read-only, and its binding here does not", name);
    }
  }
  for (const std::string& name : needs.hooks()) {
    if (!tools_->hook(name)) {
      return fmt::format("the hook '{}' is neither built in nor under `bindings.hooks`", name);
    }
  }
  return {};
}

}  // namespace mkfan
