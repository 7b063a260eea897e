#include "runtime/schema/compile.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "base/limits.hpp"
#include "runtime/schema/cycles.hpp"
#include "runtime/schema/keywords.hpp"

namespace mkfan::schema {
namespace {

/// Reads each subschema once, in the order in which they are first mentioned.
class compiler final : public rule_source {
public:
  explicit compiler(const value& document) : references_{document} {}

  rule_set whole() {
    find_or_add(references_.root());
    for (; current_ < sites_.size(); ++current_) {
      rule& each = made_.rules[current_];
      rule read = read_keywords(sites_[current_], *this);
      read.shared = each.shared;
      each = std::move(read);
      made_.has_unevaluated |= each.unevaluated_items != nullptr || each.unevaluated_properties != nullptr;
    }
    refuse_endless_cycle();
    made_.is_recursive = find_cycle(edges_) != nullptr;
    return std::move(made_);
  }

  const rule* subschema(const site& at, applied_to target) override {
    const edge made{&made_.rules[current_], find_or_add(at)};
    edges_.push_back(made);
    if (target == applied_to::same_value) {
      edges_in_place_.push_back(made);
    }
    return made.to;
  }

  [[nodiscard]] const reference_index& references() const override { return references_; }

private:
  const rule* find_or_add(site at) {
    if (const bool* accepts = at.content.if_bool()) {
      at.content = *accepts ? value_map{} : value_map{{"not", value_map{}}};
    }
    if (at.content.if_map() == nullptr) {
      throw refusal{at.path, "this must be a schema: an object, true or false"};
    }
    rule*& known = made_.by_source[at.content.if_map()];
    if (known != nullptr) {
      known->shared = true;
      return known;
    }
    if (sites_.size() == limits::schema_parts) {
      throw refusal{at.path, fmt::format("the schema has more than {} parts", limits::schema_parts),
                    "put what repeats in $defs, and list plain choices in one enum"};
    }
    sites_.push_back(std::move(at));
    return known = &made_.rules.emplace_back();
  }

  void refuse_endless_cycle() const {
    const rule* endless = find_cycle(edges_in_place_);
    for (std::size_t index = 0; index < sites_.size(); ++index) {
      if (&made_.rules[index] == endless) {
        throw refusal{sites_[index].path,
                      "this refers to itself for the same value, so a check would never end",
                      "put the $ref that leads back here under properties or items"};
      }
    }
  }

  reference_index references_;
  rule_set made_;
  std::deque<site> sites_;  ///< One for each rule.
  std::size_t current_ = 0;
  std::vector<edge> edges_;
  std::vector<edge> edges_in_place_;
};

}  // namespace

rule_set compile(const value& document, const std::string& file) {
  try {
    return compiler{document}.whole();
  } catch (const refusal& refused) {
    throw input_error{diagnostic{.code = "bad-schema",
                                 .where = {file},
                                 .message = fmt::format("at {}: {}", refused.path, refused.cause),
                                 .remedy = refused.remedy}};
  }
}

}  // namespace mkfan::schema
