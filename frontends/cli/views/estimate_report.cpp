#include "frontends/cli/views/estimate_report.hpp"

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

value decimal_range(const estimate& quote, double demand::*field, double parts) {
  return value_map{{"low", std::floor(quote.low.*field * parts) / parts},
                   {"high", std::ceil(quote.high.*field * parts) / parts}};
}

}  // namespace

value_map to_document(const estimate& quote) {
  return {{"calls", count_range(quote, &demand::calls)},
          {"input_tokens", count_range(quote, &demand::input_tokens)},
          {"output_tokens", count_range(quote, &demand::output_tokens)},
          {"cost_usd", quote.priced ? decimal_range(quote, &demand::usd, 1e6) : value{}},
          {"seconds", decimal_range(quote, &demand::seconds, 10)},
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
  for (const std::string& line : quote.assumptions) {
    text += paint(style::dim, printable_line(line)) + "\n";
  }
  return text;
}

}  // namespace mkfan
