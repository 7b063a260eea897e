#include "runtime/schema/schema.hpp"

#include "runtime/schema/compile.hpp"
#include "runtime/schema/evaluate.hpp"
#include "runtime/schema/explain.hpp"

namespace mkfan {

class json_schema::compiled {
public:
  schema::rule_set rules;
};

json_schema::json_schema(const value& document, const std::string& file)
    : document_(document),
      compiled_{std::make_shared<const compiled>(compiled{schema::compile(document, file)})} {}

std::optional<std::string> json_schema::violation(const value& content) const {
  const schema::rule_set& rules = compiled_->rules;
  try {
    const schema::fault_ptr found = schema::evaluate(rules, rules.root(), content);
    return found ? std::optional{schema::explain(rules, *found)} : std::nullopt;
  } catch (const schema::undecided& stop) {
    return "$" + stop.path + " " + stop.reason;
  }
}

}  // namespace mkfan
