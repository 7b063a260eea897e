#include "workers/config/route_check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/check/shape.hpp"

namespace mkfan {
namespace {

const value& blocks_of(const findings& found) {
  return found.document().root["providers"];
}

void check_target(findings& found, const yaml_path& path, const std::string& name) {
  if (name == "sim") {
    found.at_value(path, severity::error, "invalid-value",
                   "'sim' cannot take a real provider's calls: its answers mean nothing",
                   "name a provider that has a model");
  } else if (blocks_of(found)[name].is_null()) {
    found.at_value(path, severity::error, "unknown-provider",
                   fmt::format("the config has no provider '{}'", name),
                   found.suggest(name, blocks_of(found).entries().keys()));
  }
}

void check_model(findings& found, const yaml_path& path, const value& given, bool may_route) {
  using enum field_type;
  constexpr std::string_view remedy = "write {provider: NAME, model: MODEL}";
  static const shape expected{"another provider's model",
                              {{"provider", text, 0, {}, remedy}, {"model", text, 0, {}, remedy}}};
  if (given.if_map() == nullptr || !may_route) {
    check_field(found, path, given, {path.steps.back(), text});
    return;
  }
  check_shape(found, path, given, expected);
  if (given["provider"].if_string() != nullptr) {
    check_target(found, path / "provider", given["provider"].text());
  }
  if (given["model"].if_string() != nullptr && trim(given["model"].text()).empty()) {
    found.at_value(path / "model", severity::error, "invalid-value", "'model' names no model",
                   std::string{remedy});
  }
}

void check_fallback(findings& found, const std::string& name) {
  const yaml_path path{"providers", name, "fallback"};
  std::vector<std::string> chain{name};
  std::string next = blocks_of(found)[name]["fallback"].text();
  check_target(found, path, next);
  for (; !next.empty() && std::ranges::find(chain, next) == chain.end();
       next = blocks_of(found)[next]["fallback"].text()) {
    chain.push_back(next);
  }
  if (next == name && name == std::ranges::min(chain)) {  // One of its members reports a cycle.
    found.at_value(
        path, severity::error, "fallback-cycle",
        fmt::format("the fallbacks go round in a circle: {} -> {}", fmt::join(chain, " -> "), name),
        "remove one of them; calls go back to a provider by themselves once it answers again");
  }
}

}  // namespace

void check_routes(findings& found, const std::string& name) {
  const yaml_path path{"providers", name};
  const value& block = blocks_of(found)[name];
  for (const auto& [tier, given] : block["tiers"].entries()) {
    check_model(found, path / "tiers" / tier, given, name != "sim");
  }
  if (!block["judge"].is_null()) {
    check_model(found, path / "judge", block["judge"], name != "sim");
  }
  if (block["fallback"].if_string() != nullptr) {
    check_fallback(found, name);
  }
}

}  // namespace mkfan
