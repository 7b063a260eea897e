#include "workers/providers/sim_instance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/schema/compile.hpp"
#include "runtime/schema/evaluate.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using schema::rule;
using conjunction = std::vector<const rule*>;

constexpr std::size_t tries_for_a_part = 6;
constexpr std::size_t tries_in_all = 5000;
constexpr std::size_t most_repeats = 1000;

/// `wanted`, and all that they apply to the same value, with one branch of each union.
conjunction with_branches(conjunction wanted, std::size_t variant) {
  for (std::size_t next = 0; next < wanted.size(); ++next) {
    conjunction more = wanted[next]->all_of;
    for (const conjunction* branches : {&wanted[next]->any_of, &wanted[next]->one_of}) {
      if (!branches->empty()) {
        more.push_back((*branches)[variant % branches->size()]);
      }
    }
    if (const rule* branch = variant % 2 == 0 ? wanted[next]->then : wanted[next]->otherwise) {
      more.push_back(branch);
    }
    std::ranges::copy_if(more, std::back_inserter(wanted),
                         [&](const rule* each) { return std::ranges::find(wanted, each) == wanted.end(); });
  }
  return wanted;
}

/// The rules that `pick` finds in each of `all`.
template <class Pick>
conjunction gather(const conjunction& all, Pick pick) {
  conjunction found;
  std::ranges::transform(all, std::back_inserter(found), pick);
  std::erase(found, nullptr);
  return found;
}

schema::count_range narrowest(const conjunction& all, schema::count_range rule::*range) {
  schema::count_range made;
  for (const rule* each : all) {
    made = {std::max(made.least, (each->*range).least), std::min(made.most, (each->*range).most)};
  }
  return {std::min(made.least, most_repeats), made.most};
}

/// A schema often leaves its type to be understood from its other keywords.
unsigned likely_types(const conjunction& all) {
  unsigned allowed = schema::any_type;
  unsigned hinted = 0;
  for (const rule* each : all) {
    allowed &= each->types;
    hinted |= each->properties.empty() && each->required.empty() ? 0U : schema::object_type;
    hinted |= each->prefix_items.empty() && each->other_items == nullptr ? 0U : schema::array_type;
  }
  return (allowed & hinted) != 0 ? allowed & hinted : allowed;
}

/// Near zero, within the bounds and in step.
value number_within(const conjunction& all, bool whole, std::size_t variant) {
  double low = -HUGE_VAL;
  double high = HUGE_VAL;
  double step = whole ? 1 : 0;
  for (const rule* each : all) {
    low = std::max(low, each->minimum.limit.number_or(low));
    high = std::min(high, each->maximum.limit.number_or(high));
    step = each->multiple_of.number_or(step);
  }
  if (low >= high) {
    return low;
  }
  if (step == 0) {
    step = std::min(1.0, (high - low) / 4);
  }
  const auto offset = static_cast<double>(variant);
  const double steps =
      high <= 0 ? std::floor(high / step) - offset : std::ceil(std::max(low, 0.0) / step) + offset;
  return parse_json(fmt::format("{:.15g}", steps * step + 0.0)).value_or(0);  // 3 × 0.1 is written as 0.3.
}

}  // namespace

instance_maker::instance_maker(const value& document) : rules_{schema::compile(document, "")} {}

value instance_maker::make(const sim_material& material, std::size_t most_bytes) {
  material_ = &material;
  tries_left_ = tries_in_all;
  return fitting({&rules_.root()}, most_bytes);
}

value instance_maker::fitting(const rule_list& wanted, std::size_t most_bytes, std::size_t variant) {
  value made;
  for (const std::size_t end = variant + tries_for_a_part; variant < end && tries_left_ > 0; ++variant) {
    --tries_left_;
    const rule_list all = with_branches(wanted, variant);
    if (recursion(all) > 2 || trail_.size() >= limits::nesting_depth / 2) {
      continue;
    }
    trail_.push_back(all);
    made = guess(all, most_bytes, variant);
    trail_.pop_back();
    if (fits(wanted, made)) {
      break;
    }
  }
  return made;
}

value instance_maker::guess(const rule_list& all, std::size_t most_bytes, std::size_t variant) {
  for (const rule* each : all) {
    if (const value_list& choices = each->keywords["enum"].items(); !choices.empty()) {
      return choices[(material_->die() + variant) % choices.size()];
    }
  }
  const unsigned types = likely_types(all);
  if ((types & schema::string_type) != 0) {
    return text(all, most_bytes, variant);
  }
  if ((types & schema::object_type) != 0) {
    return object(all, most_bytes, variant);
  }
  if ((types & schema::array_type) != 0) {
    return list(all, most_bytes);
  }
  if ((types & schema::integer_type) != 0) {
    return number_within(all, (types & schema::fraction_type) == 0, variant);
  }
  return (types & schema::boolean_type) != 0 ? value{(material_->die() + variant) % 2 == 0} : value{};
}

value instance_maker::object(const rule_list& all, std::size_t most_bytes, std::size_t variant) {
  const bool is_full = variant == 0 && recursion(all) == 1;
  value_map made;
  for (const rule* each : all) {
    for (const auto& optional : each->keywords["properties"].entries()) {
      if (is_full) {
        made.set(optional.first, nullptr);
      }
    }
    for (const value& key : each->required) {
      made.set(key.text(), nullptr);
    }
  }
  const rule_list names = gather(all, [](const rule* each) { return each->property_names; });
  const bool is_dictionary =
      is_full && !gather(all, [](const rule* each) { return each->other_properties; }).empty();
  const std::size_t least =
      std::max<std::size_t>(narrowest(all, &rule::key_count).least, is_dictionary ? 1 : 0);
  for (std::size_t count = made.size(); count < least; ++count) {
    made.set(names.empty() ? fmt::format("key{}", count + 1) : fitting(names, most_bytes, count).text(),
             nullptr);
  }
  for (const std::string& key : made.keys()) {
    const rule_list wanted = gather(all, [&](const rule* each) {
      return each->properties.contains(key) ? each->properties.at(key) : each->other_properties;
    });
    made.set(key, fitting(wanted, most_bytes / made.size()));
  }
  return made;
}

value instance_maker::list(const rule_list& all, std::size_t most_bytes) {
  const schema::count_range allowed = narrowest(all, &rule::item_count);
  std::size_t count = std::max<std::size_t>(allowed.least, recursion(all) == 1 ? 1 : 0);
  for (const rule* each : all) {
    count = std::min(std::max(count, each->prefix_items.size()), allowed.most);
  }
  value_list made;
  while (made.size() < count) {
    rule_list wanted = gather(all, [&](const rule* each) {
      return made.size() < each->prefix_items.size() ? each->prefix_items[made.size()] : each->other_items;
    });
    std::ranges::copy(gather(all, [](const rule* each) { return each->contains; }),
                      std::back_inserter(wanted));
    const bool must_differ = std::ranges::any_of(all, &rule::unique_items);
    made.push_back(fitting(wanted, most_bytes / count, must_differ ? made.size() : 0));
  }
  return made;
}

value instance_maker::text(const rule_list& all, std::size_t most_bytes, std::size_t variant) {
  const schema::count_range length = narrowest(all, &rule::length);
  for (const rule* each : all) {
    if (each->holds_json) {
      return to_json(fitting(gather(all, [](const rule* one) { return one->content; }), most_bytes));
    }
    const auto example = std::ranges::find_if(
        each->formats, [](const schema::format* one) { return one->example.if_string() != nullptr; });
    if (example != each->formats.end() && (variant == 0 || !each->text_pattern)) {
      return (*example)->example;
    }
    if (each->text_pattern) {
      if (!pattern_examples_.contains(each)) {
        pattern_examples_[each] = each->text_pattern->example(length.least).value_or("");
      }
      return pattern_examples_[each];
    }
  }
  std::string made =
      material_->excerpt(std::min(most_bytes, length.most)) + (variant > 0 ? std::to_string(variant) : "");
  made.append(length.least - std::min(length.least, count_code_points(made)), '.');
  return last_code_points(made, length.most);
}

bool instance_maker::fits(const rule_list& wanted, const value& content) const try {
  return std::ranges::none_of(
      wanted, [&](const rule* each) { return schema::evaluate(rules_, *each, content) != nullptr; });
} catch (const schema::undecided&) {
  return false;
}

std::size_t instance_maker::recursion(const rule_list& all) const {
  return std::ranges::count_if(
      trail_, [&](const rule_list& outer) { return !all.empty() && outer.back() == all.back(); });
}

}  // namespace mkfan
