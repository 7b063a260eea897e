#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/providers/dialect.hpp"
#include "workers/providers/providers.hpp"
#include "workers/providers/sim.hpp"
#include "workers/providers/sim_instance.hpp"

namespace mkfan {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t longest_excerpt = 120;
constexpr std::size_t list_items = 3;

/// The longest fenced value, which is most likely what the prompt is about; or else the whole prompt.
std::string_view subject_of(std::string_view prompt) {
  std::optional<std::string_view> longest;
  for (std::size_t open = prompt.find("<data-"); open != npos;) {
    const std::size_t start = prompt.find('>', open);
    const std::size_t end = prompt.find("</data-", start);
    if (end == npos) {
      break;
    }
    if (!longest || end - start - 1 > longest->size()) {
      longest = prompt.substr(start + 1, end - start - 1);
    }
    open = prompt.find("<data-", end);
  }
  return trim(longest.value_or(prompt));
}

/// Takes whole words from the front of `text`, up to `most` bytes, as one line.
std::string take_excerpt(std::string_view& text, std::size_t most) {
  std::size_t length = std::min(text.size(), most);
  if (length < text.size()) {
    const std::size_t gap = text.find_last_of(" \n", length);
    length = gap != npos ? gap : find_invalid_utf8(text.substr(0, length)).value_or(length);
  }
  std::string excerpt{trim(text.substr(0, length))};
  std::ranges::replace(excerpt, '\n', ' ');
  text = trim_start(text.substr(length));
  return excerpt.empty() ? "ok" : excerpt;
}

/// "billing", "bug" and "other" out of "... one of: billing, bug or other. ...".
std::vector<std::string> listed_choices(std::string_view system) {
  constexpr std::string_view marker = "one of";
  const std::size_t at = system.find(marker);
  std::string_view rest = at == npos ? "" : system.substr(at + marker.size());
  rest = rest.substr(0, rest.find_first_of(".;)\n"));
  if (rest.find_first_of(",|") == npos) {
    return {};
  }
  std::vector<std::string> choices;
  for (rest.remove_prefix(rest.find(':') + 1); !rest.empty();) {
    const std::string_view word = rest.substr(0, word_length(rest));
    if (!word.empty() && word != "or") {
      choices.emplace_back(word);
    }
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
  }
  return choices;
}

struct named_key {
  std::string name;
  std::string_view description;  ///< Up to the next key.
};

/// The words that `system` writes after a quote and before `ending`.
std::vector<named_key> quoted_words(std::string_view system, std::string_view ending) {
  std::vector<named_key> keys;
  for (std::size_t quote = system.find('"'); quote != npos; quote = system.find('"', quote + 1)) {
    const std::string_view rest = system.substr(quote + 1);
    const std::size_t length = word_length(rest);
    if (length != 0 && rest.substr(length).starts_with(ending)) {
      if (!keys.empty()) {
        keys.back().description.remove_suffix(rest.size());
      }
      keys.push_back({std::string{rest.substr(0, length)}, rest});
    }
  }
  return keys;
}

std::vector<named_key> named_keys(std::string_view system) {
  for (const std::string_view ending : {"\":", "\""}) {
    if (std::vector<named_key> keys = quoted_words(system, ending); !keys.empty()) {
      return keys;
    }
  }
  return {{"summary", system}};
}

/// The maker for the schema that `system` gives on one line after "JSON Schema:", or null.
/// Each thread keeps its last few, as the calls of a fan-out share a schema.
instance_maker* stated_schema(std::string_view system) {
  constexpr std::string_view marker = "JSON Schema:";
  constexpr std::size_t most_kept = 16;
  thread_local std::map<std::string, instance_maker, std::less<>> kept;
  for (std::size_t at = system.rfind(marker); at != npos; at = system.substr(0, at).rfind(marker)) {
    std::string_view line = system.substr(at + marker.size());
    line = line.substr(0, line.find('\n'));
    if (const auto known = kept.find(line); known != kept.end()) {
      return &known->second;
    }
    if (kept.size() == most_kept) {
      kept.clear();
    }
    try {
      return &kept.try_emplace(std::string{line}, parse_json(line).value_or(value{})).first->second;
    } catch (const input_error&) {
      continue;  // A user's own words may hold the marker too.
    }
  }
  return nullptr;
}

std::string compose(const model_call& call, std::size_t most_bytes) {
  std::string_view subject = subject_of(call.user);
  if (instance_maker* maker = stated_schema(call.system)) {
    const value instance =
        maker->make({.excerpt = [&](std::size_t most) { return take_excerpt(subject, most); },
                     .die = [&] { return checksum(subject); }},
                    most_bytes);
    const bool wants_json = call.system.find("one JSON") != npos;
    return instance.if_string() != nullptr && !wants_json ? instance.text() : to_json(instance);
  }
  const auto next = [&](std::string_view description, std::size_t share) {
    const std::vector<std::string> choices = listed_choices(description);
    return choices.empty() ? take_excerpt(subject, most_bytes / share)
                           : choices[checksum(subject) % choices.size()];
  };
  const std::string system = ascii_lower(call.system);
  if (system.find("json array") != npos || system.find("json list") != npos) {
    value_list items;
    std::generate_n(std::back_inserter(items), list_items, [&] { return next(call.system, list_items); });
    return to_json(items);
  }
  if (system.find("json") != npos) {
    const std::vector<named_key> keys = named_keys(call.system);
    value_map object;
    for (const named_key& key : keys) {
      object.set(key.name, next(key.description, keys.size()));
    }
    return to_json(object);
  }
  return next(call.system, 1);
}

}  // namespace

call_result simulate_reply(const provider_config& provider, const model_call& call) {
  const std::int64_t cap = output_cap(provider, call);
  call_result result{.finish_reason = "stop", .model = model_for(provider, call), .http_status = 200};
  result.text =
      call.is_judge() ? R"({"choice": 1})" : compose(call, std::min(longest_excerpt, call.user.size() / 3));
  if (call.reason) {
    result.reasoning = "Simulated reasoning.";
  }
  result.usage = {estimate_tokens(call.system.size() + call.user.size()),
                  std::min(cap, estimate_tokens(result.text.size() + result.reasoning.size()))};
  return result;
}

}  // namespace mkfan
