#include "runtime/machine/machine.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::array<std::string_view, 3> tier_names{"fast", "balanced", "reasoning"};
constexpr std::array<std::string_view, 4> policy_names{"ok", "repair", "escalate", "fail"};

/// JSON Schema takes `3.0` for an integer, so the language does.
std::int64_t count_or(const value& number, std::int64_t fallback) {
  constexpr double largest = 1e18;
  return number.if_float() != nullptr && *number.if_float() < largest && *number.if_float() >= 0
             ? static_cast<std::int64_t>(*number.if_float())
             : number.integer_or(fallback);
}

gate build_gate(const value& document) {
  gate built{.when = document["when"].text(), .hook = document["hook"].text(), .to = document["to"].text()};
  if (ascii_lower(trim(built.when)) == "otherwise") {
    built.kind = gate_kind::otherwise;
  } else if (!built.hook.empty()) {
    built.kind = gate_kind::hook;
  }
  if (document["fail"].truthy()) {
    built.policy = gate_policy::fail;
    built.to.clear();
  } else if (document["escalate"].truthy()) {
    built.policy = gate_policy::escalate;
    built.reply_to = document["reply_to"].truthy() ? document["reply_to"].text() : "human.reply";
    if (const std::string* ask = document["ask"].if_string()) {
      built.ask = *ask;
    }
  } else if (!document["repair"].is_null()) {
    built.policy = gate_policy::repair;
    built.repairs = count_or(document["repair"], 0);
  }
  return built;
}

machine_state build_state(const std::string& name, const value& document, model_tier default_tier) {
  machine_state built{.name = name,
                      .tier = parse_tier(document["tier"].text()).value_or(default_tier),
                      .prompt = parse_template(document["prompt"].text()),
                      .structure = document["structure"].text(),
                      .execution = document["execution"].text(),
                      .reason = document["reason"].truthy(),
                      .sample = count_or(document["sample"], 0),
                      .output = document["output"].text(),
                      .accumulate = document["accumulate"].truthy(),
                      .max_visits = count_or(document["max_visits"], 0)};
  if (const std::string* callee = document["call"].if_string()) {
    built.kind = state_kind::call;
    built.target = *callee;
  } else if (const std::string* tool = document["tool"].if_string()) {
    built.kind = state_kind::tool;
    built.target = *tool;
  }
  if (const std::string& parse = document["parse"].text(); !parse.empty()) {
    built.parse = parse == "list" ? parse_mode::list : parse_mode::json;
  }
  if (const std::string* over = document["over"].if_string()) {
    built.over = parse_template(*over);
  }
  for (const auto& [key, content] : document["input"].entries()) {
    const std::string* text = content.if_string();
    built.input.push_back(
        {key, content, text != nullptr ? std::optional{parse_template(*text)} : std::nullopt});
  }
  for (const value& each : document["gates"].items()) {
    built.gates.push_back(build_gate(each));
  }
  return built;
}

}  // namespace

std::string_view to_string(model_tier tier) {
  return tier_names.at(static_cast<std::size_t>(tier));
}

std::optional<model_tier> parse_tier(std::string_view name) {
  const auto* found = std::find(tier_names.begin(), tier_names.end(), name);
  if (found == tier_names.end()) {
    return std::nullopt;
  }
  return static_cast<model_tier>(found - tier_names.begin());
}

std::string_view to_string(gate_policy policy) {
  return policy_names.at(static_cast<std::size_t>(policy));
}

std::vector<const placeholder*> machine_state::reads() const {
  std::vector<const placeholder*> found;
  const auto collect = [&](const text_template& text) {
    for (const placeholder& each : text.placeholders) {
      found.push_back(&each);
    }
  };
  collect(prompt);
  for (const input_entry& entry : input) {
    if (entry.text) {
      collect(*entry.text);
    }
  }
  return found;
}

const machine_state* machine::find_state(std::string_view state_name) const {
  const auto found = state_index.find(state_name);
  return found != state_index.end() ? &states[found->second] : nullptr;
}

machine build_machine(const value& document) {
  machine built{.name = document["machine"].text(),
                .entry = document["entry"].text(),
                .budget = count_or(document["budget"], default_budget),
                .default_tier = parse_tier(document["default_tier"].text()).value_or(model_tier::balanced),
                .result = document["result"].text(),
                .context = document["context"].entries()};
  for (const auto& [name, state] : document["states"].entries()) {
    built.state_index.emplace(name, built.states.size());
    built.states.push_back(build_state(name, state, built.default_tier));
  }
  return built;
}

}  // namespace mkfan
