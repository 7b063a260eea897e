#include "runtime/schema/explain.hpp"

#include <fmt/format.h>

#include <unordered_set>

#include "base/text.hpp"
#include "runtime/schema/outline.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::schema {
namespace {

constexpr std::size_t most_value_chars = 80;
constexpr std::size_t most_rule_chars = 2000;
constexpr std::size_t most_reasons = 2000;

std::string shown(const value& content, std::size_t most_chars = most_rule_chars) {
  const std::string text = json_head(content, no_chunks(), most_chars + 1);
  return count_code_points(text) > most_chars ? std::string{first_code_points(text, most_chars)} + "…" : text;
}

std::string must(const std::string& demand, const fault& found) {
  return fmt::format(" must {}, but is {}", demand, shown(found.content, most_value_chars));
}

std::string wrong_count(const fault& found, count_range allowed, const std::string& unit) {
  const bool too_few = found.number < allowed.least;
  return fmt::format(" must have at {} {} {}, but has {}", too_few ? "least" : "most",
                     too_few ? allowed.least : allowed.most, unit, found.number);
}

std::string missing_keys(const fault& found) {
  value_list missing = found.broken->required;
  std::erase_if(missing, [&](const value& key) { return found.content.entries().contains(key.text()); });
  return " lacks the required keys " + shown(missing);
}

std::string allowed_keys(const rule& by) {
  const auto keys_of = [&](const char* keyword) {
    const std::vector<std::string> keys = by.keywords[keyword].entries().keys();
    return shown(value_list(keys.begin(), keys.end()));
  };
  return keys_of("properties") +
         (by.pattern_properties.empty() ? "" : " and those that match " + keys_of("patternProperties"));
}

/// What is wrong, to follow the path of the value.
std::string complaint(const rule_set& rules, const fault& found) {
  const rule& by = *found.broken;
  const auto at_part = [&](const std::string& words) { return step_to(found.content, found.number) + words; };
  switch (found.kind) {
    case breach::type:
      return must("be of type " + shown(by.keywords["type"]) + (by.nullable ? " or null" : ""), found);
    case breach::choices:
      return must("be one of " + shown(by.keywords["enum"]), found);
    case breach::format: {
      const format& wanted = *by.formats[found.number];
      return must(fmt::format("have the format {}, like {}", wanted.name, shown(wanted.example)), found);
    }
    case breach::minimum:
      return must((by.minimum.exclusive ? "be more than " : "be at least ") + shown(by.minimum.limit), found);
    case breach::maximum:
      return must((by.maximum.exclusive ? "be less than " : "be at most ") + shown(by.maximum.limit), found);
    case breach::multiple_of:
      return must("be a multiple of " + shown(by.keywords["multipleOf"]), found);
    case breach::length:
      return wrong_count(found, by.length, "characters");
    case breach::pattern:
      return must("match the pattern " + by.keywords["pattern"].text(), found);
    case breach::not_json:
      return must("be a text that holds JSON", found);
    case breach::item_count:
      return wrong_count(found, by.item_count, "items");
    case breach::extra_item:
      return at_part(fmt::format(" is one item too many; the list takes {}", by.prefix_items.size()));
    case breach::repeated_item:
      return at_part(" repeats an earlier item, but all must differ");
    case breach::contained:
      return wrong_count(found, by.contained, "items that fit " + shown(outline(rules, *by.contains)));
    case breach::key_count:
      return wrong_count(found, by.key_count, "keys");
    case breach::extra_key:
      return at_part(" is not allowed; the allowed keys are " + allowed_keys(by));
    case breach::missing_keys:
      return missing_keys(found);
    case breach::unevaluated:
      return at_part(" is not allowed, as the schema does not describe it");
    case breach::several_fit:
      return " must fit exactly one of " + shown(outline(rules, by.one_of)) + ", but fits several";
    default:
      return must("not fit the schema " + shown(outline(rules, *by.negated)), found);
  }
}

class explainer {
public:
  explicit explainer(const rule_set& rules) : rules_{rules} {}

  /// Empty when there is nothing more to say.
  std::string reasons(const fault& found, const std::string& path) {
    // The branches of a recursive union share their faults, and would double the text at each level.
    if (given_ >= most_reasons || (rules_.is_recursive && !told_.insert(&found).second)) {
      return "";
    }
    if (found.causes.empty()) {
      ++given_;
      return path + complaint(rules_, found);
    }
    const std::string inner = path_of_causes(found, path);
    const char* separator = found.kind == breach::all_of ? "; and " : "; or else ";
    std::string text;
    for (const fault_ptr& cause : found.causes) {
      const std::string more = reasons(*cause, inner);
      text.append(text.empty() || more.empty() ? "" : separator).append(more);
    }
    return text;
  }

private:
  static std::string path_of_causes(const fault& found, const std::string& path) {
    switch (found.kind) {
      case breach::in_part:
        return path + step_to(found.content, found.number);
      case breach::in_key:
        return "each key of " + path;
      case breach::in_content:
        return "(the JSON in " + path + ")";
      default:
        return path;
    }
  }

  const rule_set& rules_;
  std::unordered_set<const fault*> told_;
  std::size_t given_ = 0;
};

}  // namespace

std::string explain(const rule_set& rules, const fault& found) {
  return explainer{rules}.reasons(found, "$");
}

}  // namespace mkfan::schema
