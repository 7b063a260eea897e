#include "workers/providers/refused_fields.hpp"

#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// A model that refuses one temperature, key or schema refuses them all. One that refuses a kind of thinking
/// or a level of effort may well take another.
std::string identity(std::string_view name, const value& content) {
  const bool any_value =
      name == "temperature" || name == "prompt_cache_key" || name == schema_field || is_cap_field(name);
  return any_value ? std::string{name} : std::string{name} + "=" + to_json(content);
}

}  // namespace

bool refused_fields::contains(std::string_view name, const value& content) const {
  return !fields_.empty() && fields_.contains(identity(name, content));
}

void refused_fields::add(std::string_view name, const value& content) {
  fields_.insert(identity(name, content));
}

bool refused_fields::offer(value_map& fields, std::string name, value content) const {
  if (contains(name, content)) {
    return false;
  }
  fields.set(std::move(name), std::move(content));
  return true;
}

bool is_cap_field(std::string_view name) {
  return name == "max_tokens" || name == "max_completion_tokens";
}

}  // namespace mkfan
