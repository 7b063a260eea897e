#include "conformance/format/match.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using mismatches = std::vector<mismatch>;

bool same_scalar(const value& a, const value& b) {
  if (a.if_float() == nullptr && b.if_float() == nullptr) {
    return a == b;
  }
  if (a.if_float() != nullptr && b.if_float() != nullptr && std::isnan(*a.if_float())) {
    return std::isnan(*b.if_float());
  }
  return a.number_or(NAN) == b.number_or(NAN);
}

void compare(const std::string& key, const value& expected, const value& actual, mismatches& found);

void compare_maps(const std::string& key, const value_map& expected, const value_map& actual,
                  mismatches& found) {
  for (const auto& [name, wanted] : expected) {
    if (const value* got = actual.find(name)) {
      compare(fmt::format("{}.{}", key, name), wanted, *got, found);
    } else {
      found.push_back({fmt::format("{}.{}", key, name), wanted, std::nullopt});
    }
  }
  for (const auto& [name, got] : actual) {
    if (!expected.contains(name)) {
      found.push_back({fmt::format("{}.{}", key, name), std::nullopt, got});
    }
  }
}

void compare(const std::string& key, const value& expected, const value& actual, mismatches& found) {
  if (expected.if_map() != nullptr && actual.if_map() != nullptr) {
    compare_maps(key, expected.entries(), actual.entries(), found);
  } else if (expected.is_list() && actual.is_list() && expected.items().size() == actual.items().size()) {
    const std::size_t before = found.size();
    for (std::size_t i = 0; i < expected.items().size() && found.size() == before; ++i) {
      compare(fmt::format("{}[{}]", key, i), expected.items()[i], actual.items()[i], found);
    }
  } else if (!same_scalar(expected, actual)) {
    found.push_back({key, expected, actual});
  }
}

void compare_listed(const std::string& key, const value& expected, const value& actual, mismatches& found) {
  for (const auto& [name, wanted] : expected.entries()) {
    if (actual.entries().contains(name) || wanted.is_null()) {
      compare(fmt::format("{}.{}", key, name), wanted, actual[name], found);
    } else {
      found.push_back({fmt::format("{}.{}", key, name), wanted, std::nullopt});
    }
  }
}

value states_of(const value_list& steps) {
  value_list states;
  for (const value& step : steps) {
    states.push_back(step["state"]);
  }
  return states;
}

void compare_trace(const value_list& expected, const value_list& actual, mismatches& found) {
  const std::size_t before = found.size();
  for (std::size_t i = 0; i < std::min(expected.size(), actual.size()) && found.size() == before; ++i) {
    compare_listed(fmt::format("trace[{}]", i), expected[i], actual[i], found);
  }
  if (expected.size() != actual.size()) {
    found.push_back({"trace states", states_of(expected), states_of(actual)});
  }
}

/// `text` from a little before the byte at `focus`.
std::string window(std::string_view text, std::size_t focus) {
  constexpr std::size_t lead = 30;
  constexpr std::size_t width = 160;
  const std::size_t start =
      count_code_points(text) <= width ? 0 : focus - last_code_points(text.substr(0, focus), lead).size();
  const std::string_view shown = first_code_points(text.substr(start), width);
  return fmt::format("{}{}{}", start > 0 ? "…" : "", shown, start + shown.size() < text.size() ? "…" : "");
}

}  // namespace

std::vector<mismatch> match(const value& expect, const value& outcome) {
  mismatches found;
  for (const auto& [key, wanted] : expect.entries()) {
    if (key == "error_prefix") {
      if (!outcome["error"].text().starts_with(wanted.text())) {
        found.push_back({key, wanted, outcome["error"]});
      }
    } else if (key == "context") {
      compare_listed(key, wanted, outcome[key], found);
    } else if (key != "trace") {
      compare(key, wanted, outcome[key], found);
    } else if (!wanted.is_null()) {
      compare_trace(wanted.items(), outcome[key].items(), found);
    }
  }
  // Whoever expected another outcome first wants to know why the run stopped.
  const bool error_is_listed =
      expect.entries().contains("error") || expect.entries().contains("error_prefix");
  if (!found.empty() && expect["status"].text() == "done" && !error_is_listed && outcome["error"].truthy()) {
    found.insert(found.begin() + 1, {"error", value{}, outcome["error"]});
  }
  return found;
}

std::string to_string(const mismatch& difference) {
  const std::string expected = difference.expected ? to_json(*difference.expected) : "no such key";
  const std::string actual = difference.actual ? to_json(*difference.actual) : "no such key";
  const auto shared = static_cast<std::size_t>(
      std::mismatch(expected.begin(), expected.end(), actual.begin(), actual.end()).first - expected.begin());
  return fmt::format("{}: expected {}, got {}", difference.key, window(expected, shared),
                     window(actual, shared));
}

}  // namespace mkfan
