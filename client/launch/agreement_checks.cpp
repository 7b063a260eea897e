#include "client/launch/agreement_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/interpreter/agreement.hpp"
#include "runtime/interpreter/prompt.hpp"
#include "runtime/interpreter/wording.hpp"
#include "runtime/value/json.hpp"
#include "workers/config/prices.hpp"

namespace mkfan {
namespace {

/// Votes multiply the price of the cheap pass, so only a tier that is much cheaper takes them.
constexpr std::size_t cheap_votes = 3;
constexpr double dearest_ratio_for_votes = 0.125;
/// Of the plain bill. With a floor above this, a few escalations undo the saving.
constexpr double doubtful_floor = 0.75;

[[noreturn]] void refuse_agreement(std::string code, std::string message, advice remedy) {
  throw input_error{{.code = std::move(code), .message = std::move(message), .remedy = std::move(remedy)}};
}

const machine_state& agreed_state(const program& code, const machine& top, const std::string& field) {
  const auto first = std::ranges::find_if(top.states, is_plain_over);
  if (first == top.states.end()) {
    refuse_agreement(
        "nothing-to-agree",
        fmt::format("an agreement needs a state with both `over` and `prompt`, and '{}' has none", top.name),
        advise("leave-agree-out"));
  }
  const auto parsed = std::ranges::find_if(top.states, [&](const machine_state& state) {
    return is_plain_over(state) &&
           (state.parse != parse_mode::none || code.find_schema(top, state) != nullptr);
  });
  if (parsed == top.states.end() && field.empty()) {
    refuse_agreement(
        "free-text",
        fmt::format("state '{}' writes free text, so two good answers need not be equal", first->name),
        advise("needs-comparable"));
  }
  return parsed != top.states.end() ? *parsed : *first;
}

std::string system_text(const program& code, const machine& top, const machine_state& state) {
  return wording::produce_system(state, code.find_schema(top, state), wording::fold_part::none, true,
                                 fold_subject::results)
      .text;
}

void check_field(const program& code, const machine& top, const machine_state& state,
                 const std::string& field, const warning_sink& warn) {
  const std::string key = field.substr(field.rfind('.') + 1);
  if (fmt::format("{} {}", system_text(code, top, state), fmt::join(state.prompt.literals, " ")).find(key) ==
      std::string::npos) {
    warn({.level = severity::warning,
          .code = "unknown-field",
          .message = fmt::format("state '{}' does not ask for '{}', and an answer without it is escalated",
                                 state.name, field)});
  }
}

std::optional<double> compare_tiers(const routing& routes, model_tier cheap, model_tier dear) {
  const auto provider_of = [&](model_tier tier) -> const provider_config& {
    return routes.providers.at(routes.table.chain_for({.tier = tier}).front());
  };
  const tier_config& low = provider_of(cheap).tier(cheap);
  const tier_config& high = provider_of(dear).tier(dear);
  if (low.model == high.model && provider_of(cheap).base_url == provider_of(dear).base_url) {
    refuse_agreement("same-model",
                     fmt::format("the tiers '{}' and '{}' are both the model '{}'", to_string(cheap),
                                 to_string(dear), low.model),
                     advise("needs-cheap"));
  }
  const model_price* less = find_price(provider_of(cheap), low.model, low.params);
  const model_price* more = find_price(provider_of(dear), high.model, high.params);
  if (less == nullptr || more == nullptr || more->usual.input <= 0 || more->usual.output <= 0) {
    return std::nullopt;
  }
  return std::min(less->usual.input / more->usual.input, less->usual.output / more->usual.output);
}

/// The least that packing leaves of a row's price, by the first rows: it shares only the system text.
double packed_share(const state_site& site, const value_map& context, const value& rows, std::size_t pack) {
  constexpr std::size_t rows_measured = 20;
  const std::size_t count = std::min(rows_measured, list_size(rows));
  const key_set tainted;
  list_reader items{rows, site.chunks};
  double own = 0;
  for (std::size_t index = 0; index < count; ++index) {
    const scope names{context, tainted, {{"index", index}, {"item", items.at(index)}}};
    own += static_cast<double>(renderer{site}.prompt(site.state.prompt, names).text().size());
  }
  const auto shared = static_cast<double>(count * system_text(site.code, site.owner, site.state).size());
  return (own + shared / static_cast<double>(pack)) / (own + shared);
}

/// Null if a state makes it.
value list_at_start(const machine& top, const machine_state& state, const value_map& inputs) {
  const placeholder* source = state.over ? state.over->whole() : nullptr;
  if (source == nullptr || std::ranges::count(top.states, source->root(), &machine_state::output) != 0) {
    return {};
  }
  return source->below((inputs.contains(source->root()) ? inputs : top.context)[source->root()]);
}

}  // namespace

std::optional<routing> known_routing(const runtime_config& config, const std::string& provider,
                                     bool is_cluster) {
  if (!is_cluster) {
    return find_routing(config, provider);
  }
  try {
    return config.layer == config_layer::built_in ? std::nullopt
                                                  : std::optional{find_routing(config, provider)};
  } catch (const input_error&) {
    return std::nullopt;
  }
}

std::optional<agreement_offer> offer_agreement(const run_options& given, const program& code,
                                               const std::string& top,
                                               const std::function<std::optional<routing>()>& routes,
                                               const warning_sink& warn) {
  if (!given.agree) {
    if (given.cheap || !given.field.empty()) {
      refuse_agreement("bad-usage",
                       "a cheap tier and a field are terms of an agreement, and none is asked for",
                       advise("needs-agree"));
    }
    return std::nullopt;
  }
  const machine& owner = *code.find_machine(top);
  const machine_state& state = agreed_state(code, owner, given.field);
  const auto pack = static_cast<std::size_t>(state.reason ? 1 : given.pack.value_or(1));
  if (!given.cheap && pack < 2) {
    refuse_agreement("bad-usage",
                     fmt::format("an agreement needs cheap answers to compare{}",
                                 state.reason ? ", and a state with `reason` is never packed" : ""),
                     advise("needs-cheap"));
  }
  check_field(code, owner, state, given.field, warn);
  agreement_offer offer{{.state = state.name,
                         .target = *given.agree,
                         .cheap = given.cheap,
                         .field = given.field,
                         .seed = static_cast<std::uint64_t>(given.seed.value_or(0))},
                        pack,
                        1};
  if (given.cheap == state.tier) {
    refuse_agreement("same-model",
                     fmt::format("state '{}' has the tier '{}' already", state.name, to_string(state.tier)),
                     advise("needs-cheap"));
  }
  if (given.cheap) {
    const std::optional<routing> known = routes();
    offer.price_ratio = known ? compare_tiers(*known, *given.cheap, state.tier) : std::nullopt;
    offer.terms.votes =
        pack == 1 && offer.price_ratio.value_or(0) <= dearest_ratio_for_votes ? cheap_votes : 1;
  }
  return offer;
}

void require_a_saving(const agreement_offer& offer, const program& code, const plan& start,
                      chunk_source& chunks, const warning_sink& warn) {
  const machine& top = *code.find_machine(start.machine);
  const machine_state& state = *top.find_state(offer.terms.state);
  double sampled = 0;
  double of_a_row = 1 / static_cast<double>(offer.pack);
  if (const value rows = list_at_start(top, state, start.context); rows.is_list()) {
    const std::size_t width = list_size(rows);
    const std::size_t size = sample_size(width, offer.terms.target);
    if (size == width) {
      refuse_agreement(
          "list-too-short",
          fmt::format("an agreement of {:g} would sample all {} rows of state '{}', and so save nothing",
                      offer.terms.target, width, state.name),
          advise("agree-saves-nothing"));
    }
    sampled = static_cast<double>(size) / static_cast<double>(width);
    of_a_row = packed_share({code, start.rules, top, state, chunks}, start.context, rows, offer.pack);
  }
  const double cheap_pass = offer.price_ratio.value_or(0) * of_a_row;
  const std::string floor = fmt::format(
      "the cheap pass and the sample alone would cost at least {:.0f}% and {:.0f}% of the plain bill of "
      "state '{}'",
      cheap_pass * 100, sampled * 100, state.name);
  if (cheap_pass + sampled >= 1) {
    refuse_agreement("saves-nothing", floor, advise("leave-agree-out"));
  }
  if (cheap_pass + sampled > doubtful_floor) {
    warn({.level = severity::warning,
          .code = "saves-little",
          .message = floor + ", so the run may cost more than a plain one"});
  }
}

void require_same_agreement(const run_options& given, const run_rules& stored) {
  const agreement_terms terms = stored.agreement.value_or(agreement_terms{});
  if ((given.agree && given.agree != terms.target) || (given.cheap && given.cheap != terms.cheap) ||
      (!given.field.empty() && given.field != terms.field)) {
    refuse_agreement("agreement-is-fixed", "the terms of an agreement are fixed when its run starts",
                     "start another run");
  }
}

}  // namespace mkfan
