#include "frontends/cli/views/estimate_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/human.hpp"
#include "frontends/terminal/text_table.hpp"

namespace mkfan {
namespace {

/// Fan-outs inside fan-outs can multiply past any integer.
std::uint64_t whole(double count) {
  return static_cast<std::uint64_t>(std::min(count, 0x1p62));
}

value count_range(const estimate& quote, double demand::*field) {
  return value_map{{"low", whole(quote.low.*field)}, {"high", whole(quote.high.*field)}};
}

value decimal_range(double low, double high, double parts) {
  return value_map{{"low", std::floor(low * parts) / parts}, {"high", std::ceil(high * parts) / parts}};
}

std::string flags_of(const saving_mix& mix) {
  std::vector<std::string> flags{mix.cache ? "--cache" : "",
                                 mix.pack > 1 ? fmt::format("--pack {}", mix.pack) : "",
                                 mix.prefix_cache ? "--prefix-cache" : "", mix.batch ? "--batch" : ""};
  std::erase(flags, "");
  return fmt::format("{}", fmt::join(flags, " "));
}

value_map to_document(const priced_mix& offer) {
  return {{"flags", flags_of(offer.mix)}, {"cost_usd", decimal_range(offer.low, offer.high, 1e6)}};
}

value to_document(const saving_advice& offers) {
  value_list each;
  for (const priced_mix& offer : offers.each) {
    each.emplace_back(to_document(offer));
  }
  value_map document{
      {"plain", to_document(offers.plain)}, {"each", each}, {"best", to_document(offers.best)}};
  if (offers.reordered) {
    value_map reordered = to_document(*offers.reordered);
    reordered.set("states", value_list(offers.misordered.begin(), offers.misordered.end()));
    document.set("reordered", reordered);
  }
  return document;
}

std::string render(const saving_advice& offers, const saving_mix& given, palette paint) {
  std::string text;
  if (offers.best.mix != saving_mix{} || given != saving_mix{}) {
    text_table table{{{"COST WITH"}, {"LOW", true}, {"HIGH", true}, {""}}};
    const auto add = [&](const priced_mix& offer) {
      table.add({offer.mix == saving_mix{} ? "no saving" : flags_of(offer.mix), human_dollars(offer.low),
                 human_dollars(offer.high), offer.mix == offers.best.mix ? "best" : ""});
    };
    add(offers.plain);
    std::ranges::for_each(offers.each, add);
    if (offers.best.mix != saving_mix{} &&
        std::ranges::count(offers.each, offers.best.mix, &priced_mix::mix) == 0) {
      add(offers.best);
    }
    text = table.render(0, paint) + "\n";
  }
  if (const std::optional<priced_mix>& offer = offers.reordered) {
    text +=
        printable_line(fmt::format("With the row's placeholders moved to the end of the prompt of '{}', {} "
                                   "would cost {} to {}.",
                                   fmt::join(offers.misordered, "' and '"), flags_of(offer->mix),
                                   human_dollars(offer->low), human_dollars(offer->high))) +
        "\n\n";
  }
  return text;
}

}  // namespace

value_map to_document(const estimate& quote) {
  return {{"calls", count_range(quote, &demand::calls)},
          {"input_tokens", count_range(quote, &demand::input_tokens)},
          {"output_tokens", count_range(quote, &demand::output_tokens)},
          {"cost_usd", quote.priced ? decimal_range(quote.low.usd, quote.high.usd, 1e6) : value{}},
          {"seconds", decimal_range(quote.low.seconds, quote.high.seconds, 10)},
          {"advice", quote.advice ? to_document(*quote.advice) : value{}},
          {"assumptions", value_list(quote.assumptions.begin(), quote.assumptions.end())},
          {"warnings", value_list(quote.warnings.begin(), quote.warnings.end())}};
}

std::string render(const estimate& quote, palette paint) {
  text_table table{{{""}, {"LOW", true}, {"HIGH", true}}};
  const auto add = [&](const char* label, double demand::*field, const auto& show) {
    table.add({label, std::string{show(quote.low.*field)}, std::string{show(quote.high.*field)}});
  };
  const auto count = [](double amount) { return human_count(whole(amount)); };
  add("calls", &demand::calls, count);
  add("input tokens", &demand::input_tokens, count);
  add("output tokens", &demand::output_tokens, count);
  add("cost", &demand::usd, [&](double usd) { return quote.priced ? human_dollars(usd) : "unknown"; });
  add("time", &demand::seconds, human_duration);

  std::string text = table.render(0, paint) + "\n";
  text += quote.advice ? render(*quote.advice, quote.savings, paint) : "";
  for (const std::string& line : quote.assumptions) {
    text += paint(style::dim, printable_line(line)) + "\n";
  }
  return text;
}

}  // namespace mkfan
