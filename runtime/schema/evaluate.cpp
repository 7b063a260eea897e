#include "runtime/schema/evaluate.hpp"

#include <algorithm>
#include <map>

#include "base/limits.hpp"
#include "runtime/schema/identity.hpp"
#include "runtime/schema/scalars.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::schema {
namespace {

/// Thrown at the first NaN or infinity, which no schema allows.
struct not_finite {};

struct verdict {
  fault_ptr fault;
  std::vector<bool> evaluated;  ///< Which parts some rule spoke of. Empty unless `unevaluated…` needs it.
};

/// One rule, being applied to one value.
struct visit {
  const rule& by;
  const value& content;
  std::vector<bool> evaluated;

  void mark(std::size_t position) {
    if (!evaluated.empty()) {
      evaluated[position] = true;
    }
  }

  [[nodiscard]] const value& part(std::size_t position) const {
    return content.is_list() ? content.items()[position]
                             : (content.entries().begin() + static_cast<std::ptrdiff_t>(position))->second;
  }

  [[nodiscard]] fault_ptr fails(breach kind, std::size_t number = 0) const {
    return make_fault(kind, by, content, number);
  }

  [[nodiscard]] fault_ptr because(fault_ptr cause, breach kind, std::size_t position = 0) const {
    return cause ? make_fault(kind, by, content, position, {std::move(cause)}) : nullptr;
  }
};

class evaluator {
public:
  evaluator(const rule_set& rules, bool is_finite) : rules_{rules}, is_finite_{is_finite} {}

  verdict apply(const rule& by, const value& content) {
    if (!by.shared) {
      return apply_anew(by, content);
    }
    const std::pair key{&by, &content};
    const auto known = verdicts_.find(key);
    return known != verdicts_.end() ? known->second : verdicts_[key] = apply_anew(by, content);
  }

private:
  verdict apply_anew(const rule& by, const value& content) {
    if (++depth_ > limits::schema_depth) {
      throw too_deep();
    }
    const bool is_alias = by.keywords.empty() && by.all_of.size() == 1;  // Such as a bare `$ref`.
    verdict made = is_alias ? apply(*by.all_of.front(), content) : apply_keywords(by, content);
    --depth_;
    return made;
  }

  verdict apply_keywords(const rule& by, const value& content) {
    if (content.if_float() != nullptr) {
      require_finite(content);
    }
    if (by.nullable && content.is_null()) {
      return {};
    }
    const std::size_t parts = rules_.has_unevaluated ? content.items().size() + content.entries().size() : 0;
    visit at{by, content, std::vector<bool>(parts)};
    fault_ptr found = check_scalar(by, content);
    for (const auto check : {&evaluator::check_content, &evaluator::check_items, &evaluator::check_contains,
                             &evaluator::check_members, &evaluator::check_choices, &evaluator::check_all_of,
                             &evaluator::check_any_of, &evaluator::check_one_of, &evaluator::check_conditions,
                             &evaluator::check_unevaluated}) {
      if (found || (found = (this->*check)(at))) {
        break;
      }
    }
    return {std::move(found), std::move(at.evaluated)};
  }

  /// Applies another rule to the same value. What it evaluated counts only if it holds.
  fault_ptr apply_here(visit& at, const rule& other) {
    verdict got = apply(other, at.content);
    for (std::size_t position = 0; !got.fault && position < got.evaluated.size(); ++position) {
      if (got.evaluated[position]) {
        at.mark(position);
      }
    }
    return std::move(got.fault);
  }

  fault_ptr apply_to_part(visit& at, const rule* by, std::size_t position) {
    if (by == nullptr) {
      require_finite(at.part(position));
      return nullptr;
    }
    try {
      fault_ptr cause = apply(*by, at.part(position)).fault;
      if (!cause) {
        at.mark(position);
      }
      return at.because(std::move(cause), breach::in_part, position);
    } catch (undecided& stop) {
      stop.path.insert(0, step_to(at.content, position));
      throw;
    }
  }

  void require_finite(const value& content) const {
    if (!is_finite_ && !is_plain_json(content)) {
      throw not_finite{};
    }
  }

  fault_ptr check_content(visit& at) {
    if (!at.by.holds_json || at.content.if_string() == nullptr) {
      return nullptr;
    }
    auto spelled = parse_json(at.content.text());
    if (!spelled || !is_plain_json(*spelled)) {
      return at.fails(breach::not_json);
    }
    const value& kept = derived_.try_emplace(&at.content, std::move(*spelled)).first->second;
    return at.by.content == nullptr ? nullptr
                                    : at.because(apply(*at.by.content, kept).fault, breach::in_content);
  }

  fault_ptr check_items(visit& at) {
    const value_list* items = at.content.if_list();
    if (items == nullptr) {
      return nullptr;
    }
    std::unordered_set<std::string> seen;
    for (std::size_t position = 0; position < items->size(); ++position) {
      const bool in_tuple = position < at.by.prefix_items.size();
      if (!in_tuple && at.by.closed_list) {
        require_finite(at.part(position).number_or(0));
        return at.fails(breach::extra_item, position);
      }
      const rule* by = in_tuple ? at.by.prefix_items[position] : at.by.other_items;
      if (fault_ptr found = apply_to_part(at, by, position)) {
        return found;
      }
      if (at.by.unique_items && !seen.insert(identity_of(at.part(position))).second) {
        return at.fails(breach::repeated_item, position);
      }
    }
    return check_count(breach::item_count, at.by, at.content, at.by.item_count, items->size());
  }

  fault_ptr check_contains(visit& at) {
    if (at.by.contains == nullptr || !at.content.is_list()) {
      return nullptr;
    }
    std::size_t fitting = 0;
    for (std::size_t position = 0; position < at.content.items().size(); ++position) {
      fitting += apply_to_part(at, at.by.contains, position) ? 0 : 1;
    }
    return check_count(breach::contained, at.by, at.content, at.by.contained, fitting);
  }

  fault_ptr check_members(visit& at) {
    const value_map* members = at.content.if_map();
    if (members == nullptr) {
      return nullptr;
    }
    std::size_t position = 0;
    for (const auto& member : *members) {
      if (fault_ptr found = check_member(at, member.first, position++)) {
        return found;
      }
    }
    if (!std::ranges::all_of(at.by.required,
                             [&](const value& key) { return members->contains(key.text()); })) {
      return at.fails(breach::missing_keys);
    }
    return check_count(breach::key_count, at.by, at.content, at.by.key_count, members->size());
  }

  fault_ptr check_member(visit& at, const std::string& key, std::size_t position) {
    if (at.by.property_names != nullptr) {
      const value& name = derived_.try_emplace(&key, key).first->second;
      if (fault_ptr cause = apply(*at.by.property_names, name).fault) {
        return at.because(std::move(cause), breach::in_key, position);
      }
    }
    bool matched = false;
    for (const auto& [wanted, by] : at.by.pattern_properties) {
      if (matches(wanted, key)) {
        matched = true;
        if (fault_ptr found = apply_to_part(at, by, position)) {
          return found;
        }
      }
    }
    if (const auto named = at.by.properties.find(key); named != at.by.properties.end()) {
      return apply_to_part(at, named->second, position);
    }
    if (matched) {
      return nullptr;
    }
    return at.by.closed_object ? at.fails(breach::extra_key, position)
                               : apply_to_part(at, at.by.other_properties, position);
  }

  fault_ptr check_choices(visit& at) {
    const bool fits = at.by.choices.empty() || at.by.choices.contains(identity_of(at.content));
    return fits ? nullptr : at.fails(breach::choices);
  }

  /// The faults of `parts`, until `enough` of them have none.
  std::vector<fault_ptr> faults_of(visit& at, const std::vector<const rule*>& parts, std::size_t enough) {
    std::vector<fault_ptr> faults;
    for (auto part = parts.begin(); part != parts.end() && enough > 0; ++part) {
      if (fault_ptr found = apply_here(at, **part)) {
        faults.push_back(std::move(found));
      } else {
        --enough;
      }
    }
    return faults;
  }

  fault_ptr check_all_of(visit& at) {
    std::vector<fault_ptr> faults = faults_of(at, at.by.all_of, at.by.all_of.size());
    return faults.empty() ? nullptr : make_fault(breach::all_of, at.by, at.content, 0, std::move(faults));
  }

  fault_ptr check_any_of(visit& at) {
    const std::size_t count = at.by.any_of.size();
    std::vector<fault_ptr> faults = faults_of(at, at.by.any_of, at.evaluated.empty() ? 1 : count);
    return count == 0 || faults.size() < count
               ? nullptr
               : make_fault(breach::none_fits, at.by, at.content, 0, std::move(faults));
  }

  fault_ptr check_one_of(visit& at) {
    const std::size_t count = at.by.one_of.size();
    std::vector<fault_ptr> faults = faults_of(at, at.by.one_of, count);
    if (count == 0 || faults.size() == count - 1) {
      return nullptr;
    }
    return faults.size() < count ? at.fails(breach::several_fit)
                                 : make_fault(breach::none_fits, at.by, at.content, 0, std::move(faults));
  }

  fault_ptr check_conditions(visit& at) {
    if (at.by.negated != nullptr && !apply(*at.by.negated, at.content).fault) {
      return at.fails(breach::negated);
    }
    for (const auto& [key, dependent] : at.by.dependents) {
      if (fault_ptr found = at.content.entries().contains(key) ? apply_here(at, *dependent) : nullptr) {
        return found;
      }
    }
    if (at.by.condition == nullptr) {
      return nullptr;
    }
    const rule* branch = apply_here(at, *at.by.condition) ? at.by.otherwise : at.by.then;
    return branch != nullptr ? apply_here(at, *branch) : nullptr;
  }

  fault_ptr check_unevaluated(visit& at) {
    const bool is_list = at.content.is_list();
    const rule* by = is_list ? at.by.unevaluated_items : at.by.unevaluated_properties;
    for (std::size_t position = 0; by != nullptr && position < at.evaluated.size(); ++position) {
      if (fault_ptr found = at.evaluated[position] ? nullptr : apply_to_part(at, by, position)) {
        const bool is_closed =
            at.by.keywords[is_list ? "unevaluatedItems" : "unevaluatedProperties"] == false;
        return is_closed ? at.fails(breach::unevaluated, position) : found;
      }
    }
    return nullptr;
  }

  const rule_set& rules_;
  bool is_finite_;
  std::size_t depth_ = 0;
  std::map<std::pair<const rule*, const value*>, verdict> verdicts_;
  /// Keys as values, and the JSON inside texts, by their source. `verdicts_` needs each to have one address.
  std::map<const void*, value> derived_;
};

}  // namespace

fault_ptr evaluate(const rule_set& rules, const rule& by, const value& content) {
  if (is_plain_json(content)) {
    return evaluator{rules, true}.apply(by, content).fault;
  }
  const value whole = materialize(content, no_chunks());
  try {
    return evaluator{rules, is_plain_json(whole)}.apply(by, whole).fault;
  } catch (const not_finite&) {
    throw undecided{"holds NaN or Infinity, which JSON does not allow"};
  }
}

}  // namespace mkfan::schema
