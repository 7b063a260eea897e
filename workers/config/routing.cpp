#include "workers/config/routing.hpp"

#include <algorithm>
#include <set>

#include "workers/config/config.hpp"
#include "workers/config/headers.hpp"

namespace mkfan {
namespace {

/// What a block says of one kind of call.
struct model_choice {
  std::string field;  ///< A tier's name, or "judge".
  std::string provider;
  std::string model;
};

/// The models that the block `source` asks of `provider`.
struct draft {
  std::string source;
  std::string provider;
  value_map models;  ///< By field.
};

class route_finder {
public:
  route_finder(const runtime_config& config, const std::string& own)
      : config_{config}, own_{own}, drafts_{{own, own}} {}

  routing find() && {
    routing found{.providers = {}};
    for (const model_tier tier : {model_tier::fast, model_tier::balanced, model_tier::reasoning}) {
      found.table.produce.at(static_cast<std::size_t>(tier)) = chain_of(tier, false);
      found.table.judge.at(static_cast<std::size_t>(tier)) = chain_of(tier, true);
    }
    for (const draft& each : drafts_) {
      found.providers.push_back(provider_of(each));
    }
    return found;
  }

private:
  [[nodiscard]] const value& block_of(const std::string& name) const {
    return config_.document.root["providers"][name];
  }

  [[nodiscard]] model_choice choice_of(const std::string& source, model_tier tier, bool is_judge) const {
    const value& block = block_of(source);
    const bool has_judge = is_judge && block["judge"].truthy();
    const std::string field{has_judge ? "judge" : to_string(tier)};
    const value& given = has_judge ? block["judge"] : block["tiers"][field];
    return given.if_map() != nullptr ? model_choice{field, given["provider"].text(), given["model"].text()}
                                     : model_choice{field, source, given.text()};
  }

  /// The fallback of the provider that a tier names comes before that of the tier's own block. Tiers can lead
  /// back to a block or a model that is in the chain already, which adds nothing.
  route_chain chain_of(model_tier tier, bool is_judge) {
    route_chain chain;
    std::set<std::string> sources{""};
    std::set<std::pair<std::string, std::string>> models;
    for (std::vector<std::string> open{own_}; !open.empty();) {
      const std::string source = std::move(open.back());
      open.pop_back();
      if (!sources.insert(source).second) {
        continue;
      }
      const model_choice chosen = choice_of(source, tier, is_judge);
      if (models.emplace(chosen.provider, chosen.model).second) {
        chain.push_back(route_of(source, chosen));
      }
      open.push_back(block_of(source)["fallback"].text());
      open.push_back(block_of(chosen.provider)["fallback"].text());
    }
    return chain;
  }

  std::size_t route_of(const std::string& source, const model_choice& chosen) {
    auto found = std::ranges::find_if(drafts_, [&](const draft& each) {
      return each.source == source && each.provider == chosen.provider;
    });
    if (found == drafts_.end()) {
      found = drafts_.insert(found, {source, chosen.provider});
    }
    found->models.set(chosen.field, chosen.model);
    return static_cast<std::size_t>(found - drafts_.begin());
  }

  /// A block's own params, or else those that the provider has for the same model in the same place.
  [[nodiscard]] value_map params_of(const draft& route) const {
    const value& target = block_of(route.provider);
    value_map params = block_of(route.source)["params"].entries();
    for (const auto& [field, model] : route.models) {
      const value& theirs = field == "judge" ? target["judge"] : target["tiers"][field];
      if (params[field].is_null() && theirs == model) {
        params.set(field, target["params"][field]);
      }
    }
    return params;
  }

  [[nodiscard]] provider_config provider_of(const draft& route) const {
    value_map tiers{{"fast", ""}, {"balanced", ""}, {"reasoning", ""}};
    for (const std::string& tier : tiers.keys()) {
      tiers.set(tier, route.models[tier].text());
    }
    value_map block = block_of(route.provider).entries();
    block.set("tiers", std::move(tiers));
    block.set("judge", route.models["judge"]);
    block.set("params", params_of(route));
    provider_config provider = read_provider(config_, route.provider, std::move(block));
    provider.role = route.source != own_     ? provider_role::fallback
                    : route.provider != own_ ? provider_role::for_tier
                                             : provider_role::own;
    return provider;
  }

  const runtime_config& config_;
  const std::string& own_;
  std::vector<draft> drafts_;
};

}  // namespace

routing find_routing(const runtime_config& config, const std::string& name) {
  const std::string& own = name.empty() ? config.document.root["active"].text() : name;
  if (own == "sim" || config.document.root["providers"][own].is_null()) {
    return {.providers = {find_provider(config, name)}};
  }
  return route_finder{config, own}.find();
}

void require_credentials(const runtime_config& config, const routing& routes) {
  for (const provider_config& each : routes.providers) {
    if (!each.models().empty()) {
      static_cast<void>(provider_key(config, with_headers(config, each)));
    }
  }
}

}  // namespace mkfan
