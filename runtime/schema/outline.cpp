#include "runtime/schema/outline.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace mkfan::schema {
namespace {

class outliner {
public:
  explicit outliner(const rule_set& rules) : rules_{rules} {}

  value of(const rule& shown) {
    if (++parts_ > most_parts || trail_.size() > limits::nesting_depth + 1 ||
        std::ranges::find(trail_, &shown) != trail_.end()) {
      return "…";
    }
    trail_.push_back(&shown);
    value_map made;
    for (const auto& [keyword, content] : shown.keywords) {
      made.set(keyword, of_argument(keyword, content));
    }
    const value_list also = of(shown.all_of);
    trail_.pop_back();
    if (made.empty() && also.size() == 1) {
      return also.front();
    }
    if (!also.empty()) {
      made.set("allOf", also);
    }
    return made;
  }

  value_list of(const std::vector<const rule*>& shown) {
    value_list made;
    for (const rule* each : shown) {
      made.push_back(of(*each));
    }
    return made;
  }

private:
  static constexpr std::size_t most_parts = 2'000;

  value of_argument(const std::string& keyword, const value& content) {
    const bool keeps_flag = keyword.starts_with("additional") || keyword.starts_with("exclusive") ||
                            keyword == "uniqueItems" || keyword == "nullable";
    return keyword == "enum" || (keeps_flag && content.if_bool() != nullptr) ? content : of_schemas(content);
  }

  /// A schema, or a list or an object of them. Anything else stays as it is.
  value of_schemas(const value& content) {
    if (const bool* accepts = content.if_bool()) {
      return *accepts ? value_map{} : value_map{{"not", value_map{}}};
    }
    if (const auto known = rules_.by_source.find(content.if_map()); known != rules_.by_source.end()) {
      return of(*known->second);
    }
    value_map entries;
    for (const auto& [key, each] : content.entries()) {
      entries.set(key, of_schemas(each));
    }
    value_list items;
    for (const value& each : content.items()) {
      items.push_back(of_schemas(each));
    }
    if (content.is_list()) {
      return items;
    }
    return entries.empty() ? content : entries;
  }

  const rule_set& rules_;
  std::vector<const rule*> trail_;
  std::size_t parts_ = 0;
};

}  // namespace

value outline(const rule_set& rules, const rule& shown) {
  return outliner{rules}.of(shown);
}

value_list outline(const rule_set& rules, const std::vector<const rule*>& shown) {
  return outliner{rules}.of(shown);
}

}  // namespace mkfan::schema
