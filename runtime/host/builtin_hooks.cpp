#include "runtime/host/builtin_hooks.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/text.hpp"
#include "runtime/host/list_tools.hpp"
#include "runtime/value/failed_row.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// Python's `float(x)`, where it succeeds.
std::optional<double> as_number(const value& content) {
  if (const bool* flag = content.if_bool()) {
    return *flag ? 1 : 0;
  }
  if (content.if_integer() != nullptr || content.if_float() != nullptr) {
    return content.number_or(0);
  }
  const big_integer* big = content.if_big_integer();
  std::string_view text = trim(big != nullptr ? big->digits : content.text());
  text.remove_prefix(text.starts_with('+') ? 1 : 0);
  double number = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

bool amount_le_100(const hook_call& call) {
  const std::optional<double> amount = as_number(call.context["amount"]);
  return amount && *amount <= 100;
}

bool has_receipt(const hook_call& call) {
  return call.context["has_receipt"].truthy();
}

bool write_failed(const hook_call& call) {
  const value report =
      call.output.if_string() != nullptr ? parse_json(call.output.text()).value_or(value{}) : call.output;
  return !report["error"].is_null() || report["written"] == value{false};
}

struct named_hook {
  std::string_view name;
  bool (*decide)(const hook_call&);
};

constexpr std::array<named_hook, 6> named_hooks{{
    {"always_true", [](const hook_call&) { return true; }},
    {"always_false", [](const hook_call&) { return false; }},
    {"amount_le_100", amount_le_100},
    {"has_receipt", has_receipt},
    {"auto_approve_ok", [](const hook_call& call) { return amount_le_100(call) && has_receipt(call); }},
    {"write_failed", write_failed},
}};

const named_hook* find_named_hook(std::string_view name) {
  const auto* found = std::find_if(named_hooks.begin(), named_hooks.end(),
                                   [&](const named_hook& hook) { return hook.name == name; });
  return found != named_hooks.end() ? found : nullptr;
}

/// `eq:KEY:VALUE` or `neq:KEY:VALUE`. VALUE may hold colons.
struct comparison {
  bool wants_equal = true;
  std::string_view key;
  std::string_view expected;
};

std::optional<comparison> parse_comparison(std::string_view name) {
  if (!name.starts_with("eq:") && !name.starts_with("neq:")) {
    return std::nullopt;
  }
  const std::string_view rest = name.substr(name.find(':') + 1);
  const std::size_t colon = rest.find(':');
  if (colon == 0 || colon == std::string_view::npos) {
    return std::nullopt;
  }
  return comparison{name.starts_with("eq:"), rest.substr(0, colon), rest.substr(colon + 1)};
}

/// Python's `str`, or `repr` for the members of a list or map. Stops soon after `limit` bytes.
void spell(const value& content, bool nested, chunk_source& chunks, std::size_t limit, std::string& out) {
  if (const std::string* text = content.if_string()) {
    const char* quote = text->find('\'') != std::string::npos ? "\"" : "'";
    out += nested ? quote + *text + quote : *text;
  } else if (const bool* flag = content.if_bool()) {
    out += *flag ? "True" : "False";
  } else if (const double* number = content.if_float()) {
    out += float_repr(*number);
  } else if (content.is_list()) {
    list_reader items{content, chunks};
    out += '[';
    for (std::size_t i = 0; i < items.size() && out.size() <= limit; ++i) {
      out += i == 0 ? "" : ", ";
      spell(items.at(i), true, chunks, limit, out);
    }
    out += ']';
  } else if (const value_map* map = content.if_map()) {
    out += '{';
    for (auto entry = map->begin(); entry != map->end() && out.size() <= limit; ++entry) {
      out += (entry == map->begin() ? "'" : ", '") + entry->first + "': ";
      spell(entry->second, true, chunks, limit, out);
    }
    out += '}';
  } else {
    out += content.is_null() ? "None" : to_json(content);
  }
}

const value* find_path(const value_map& context, std::string_view key) {
  if (const value* whole = context.find(key)) {
    return whole;
  }
  const std::size_t dot = key.find('.');
  const value* head = dot != std::string_view::npos ? context.find(key.substr(0, dot)) : nullptr;
  return head != nullptr ? find_path(head->entries(), key.substr(dot + 1)) : nullptr;
}

/// The language reads a top-level key, and spells it as Python does. Strict rules follow a dotted path as a
/// placeholder does, and take JSON's `true`, `false` and `null` too.
bool compare(const comparison& test, const hook_call& call, chunk_source& chunks) {
  const value_map& context = call.context.entries();
  const value* found = call.strict ? find_path(context, test.key) : context.find(test.key);
  std::string actual;
  if (found != nullptr) {
    spell(*found, false, chunks, test.expected.size(), actual);
  }
  const bool is_literal =
      call.strict && found != nullptr && (found->is_null() || found->if_bool() != nullptr);
  const std::string_view expected = trim(test.expected);
  return (trim(actual) == expected || (is_literal && to_json(*found) == expected)) == test.wants_equal;
}

/// A fan-out of writes has failed if one of them has.
bool any_write_failed(const hook_call& call, chunk_source& chunks) {
  list_reader branches{call.output, chunks};
  for (std::size_t index = 0; index < branches.size(); ++index) {
    if (const value report = branches.at(index); is_failed_row(report) || write_failed({.output = report})) {
      return true;
    }
  }
  return false;
}

}  // namespace

bool is_builtin_hook(std::string_view name) {
  return find_named_hook(name) != nullptr || parse_comparison(name).has_value();
}

std::optional<std::string_view> missing_key_of_hook(std::string_view name, const value_map& context) {
  const std::optional<comparison> test = parse_comparison(name);
  const bool is_missing = test && context[test->key.substr(0, test->key.find('.'))].truthy() &&
                          find_path(context, test->key) == nullptr;
  return is_missing ? std::optional{test->key} : std::nullopt;
}

std::optional<bool> builtin_hook(const hook_call& call, chunk_source& chunks) {
  if (call.strict && call.name == "write_failed" && is_results(call.output)) {
    return any_write_failed(call, chunks);
  }
  if (const named_hook* hook = find_named_hook(call.name)) {
    return hook->decide(call);
  }
  const std::optional<comparison> test = parse_comparison(call.name);
  return test ? std::optional{compare(*test, call, chunks)} : std::nullopt;
}

bool reports_error(std::string_view tool, std::string_view observation) {
  if (tool == "calc") {
    return observation.starts_with("error: ");
  }
  return observation.starts_with(R"({"tool": )") &&
         parse_json(observation).value_or(value{})["error"].truthy();
}

bool is_read_only_tool(std::string_view name) {
  return name == "calc" || name == "search" || name == "search_kb" || name == "list_files" ||
         name == "read_file" || is_list_tool(name);
}

}  // namespace mkfan
