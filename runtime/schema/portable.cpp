#include "runtime/schema/portable.hpp"

#include <algorithm>

#include "runtime/schema/references.hpp"

namespace mkfan {
namespace {

using schema::site;

/// Deeper parts take any value. References can chain further than the stack goes.
constexpr std::size_t deepest = 32;

value_map of_type(value type) {
  return {{"type", std::move(type)}};
}

value reference(const std::string& name) {
  return value_map{{"$ref", "#/$defs/" + name}};
}

/// Empty for a value that providers take in no enum.
std::string_view scalar_type(const value& choice) {
  return choice.is_null()                 ? "null"
         : choice.if_bool() != nullptr    ? "boolean"
         : choice.if_integer() != nullptr ? "integer"
         : choice.if_float() != nullptr   ? "number"
         : choice.if_string() != nullptr  ? "string"
                                          : "";
}

/// A value must fit all of a schema's keywords, so keeping only some of them refuses nothing more.
class weakener {
public:
  explicit weakener(const value& document) : references_{document} {}

  std::optional<portable_schema> whole() {
    site root = references_.root();
    for (std::size_t hops = 0; hops < deepest && root.content["type"].is_null(); ++hops) {
      keep_only(root, {"$ref", "allOf"});
      root = root.content["nullable"].truthy() ? root : stand_in(root).value_or(root);
    }
    if (root.content["type"].text() != "object" || root.content["nullable"].truthy()) {
      return std::nullopt;
    }
    keep_only(root, {"type", "properties", "required", "additionalProperties"});
    value_map document = object(root, 0);
    if (!definitions_.empty()) {
      document.set("$defs", std::move(definitions_));
    }
    made_.document = std::move(document);
    return made_;
  }

private:
  /// Notes whether the schema says more than the `kept` keywords do.
  void keep_only(const site& at, std::initializer_list<std::string_view> kept) {
    constexpr std::string_view harmless[] = {"$defs", "$id", "$schema", "definitions", "nullable", "title"};
    for (const auto& [keyword, argument] : at.content.entries()) {
      if (std::ranges::count(kept, keyword) == 0 && std::ranges::count(harmless, keyword) == 0) {
        made_.is_whole = false;
      }
    }
  }

  /// The target of its `$ref`, or the only member of its `allOf`.
  [[nodiscard]] std::optional<site> stand_in(const site& at) const {
    if (const std::string* address = at.content["$ref"].if_string()) {
      return references_.resolve(at, *address);
    }
    const value_list& all = at.content["allOf"].items();
    return all.size() == 1 ? std::optional{at.enter("allOf", all.front())} : std::nullopt;
  }

  value weaken(const site& at, std::size_t depth) {
    value_list options = depth < deepest ? options_of(at, depth + 1) : value_list{};
    if (options.empty()) {
      return anything();
    }
    if (at.content["nullable"].truthy()) {
      options.emplace_back(of_type("null"));
    }
    if (options.size() == 1) {
      return options.front();
    }
    ++made_.unions;
    return value_map{{"anyOf", std::move(options)}};
  }

  /// The schemas of which a value must fit one. None if it can be any value.
  value_list options_of(const site& at, std::size_t depth) {
    value_list options = enums_of(at.content);
    if (!options.empty()) {
      keep_only(at, {"type", "enum", "const"});
      return options;
    }
    if (const value& type = at.content["type"]; type.truthy()) {
      keep_only(at, {"type", "properties", "required", "additionalProperties", "items"});
      for (const value& each : type.is_list() ? type.items() : value_list{type}) {
        options.emplace_back(each.text() == "object"  ? object(at, depth)
                             : each.text() == "array" ? array(at, depth)
                                                      : of_type(each));
      }
    } else if (const std::optional<site> target = stand_in(at)) {
      keep_only(at, {at.content["$ref"].is_null() ? "allOf" : "$ref"});
      options.push_back(define(*target, depth));
    } else {
      keep_only(at, {"anyOf"});
      const char* keyword = at.content["anyOf"].truthy() ? "anyOf" : "oneOf";
      for (const value& each : at.content[keyword].items()) {
        options.push_back(weaken(at.enter(keyword, each), depth));
      }
    }
    return options;
  }

  /// One for each type among its choices, since OpenAI wants a type beside each enum.
  value_list enums_of(const value& source) {
    const value* only = source.entries().find("const");
    std::map<std::string_view, value_list> by_type;
    for (const value& choice : only != nullptr ? value_list{*only} : source["enum"].items()) {
      by_type[scalar_type(choice)].push_back(choice);
    }
    value_list enums;
    if (!by_type.contains("")) {
      for (auto& [type, choices] : by_type) {
        made_.choices += choices.size();
        enums.emplace_back(type == "null" ? of_type(type)
                                          : value_map{{"type", type}, {"enum", std::move(choices)}});
      }
    }
    return enums;
  }

  value_map object(const site& at, std::size_t depth) {
    const value_list& required = at.content["required"].items();
    value_map properties;
    for (const auto& [name, member] : at.content["properties"].entries()) {
      properties.set(name, weaken(at.enter(name, member), depth));
    }
    for (const value& name : required) {
      if (!properties.contains(name.text())) {
        properties.set(name.text(), anything());
      }
    }
    made_.optional_properties += properties.size() - std::min(required.size(), properties.size());
    // It is spelled out, because llama.cpp closes an object that does not say.
    value others = true;
    if (const value& given = at.content["additionalProperties"]; !at.content["patternProperties"].truthy()) {
      others = given.if_bool() != nullptr ? given
               : given.truthy()           ? weaken(at.enter("", given), depth)
                                          : others;
    }
    made_.is_closed = made_.is_closed && !others.truthy();
    return {{"type", "object"},
            {"properties", std::move(properties)},
            {"required", required},
            {"additionalProperties", std::move(others)}};
  }

  value_map array(const site& at, std::size_t depth) {
    const bool is_tuple = at.content["prefixItems"].truthy();
    return {{"type", "array"},
            {"items", is_tuple ? anything() : weaken(at.enter("items", at.content["items"]), depth)}};
  }

  value define(const site& target, std::size_t depth) {
    const value_map* source = target.content.if_map();
    const auto [known, is_new] = names_.try_emplace(source, "part" + std::to_string(names_.size() + 1));
    const std::string& name = known->second;
    if (is_new) {
      value weakened = weaken(target, depth);
      definitions_.set(name, std::move(weakened));
    }
    made_.is_recursive = made_.is_recursive || !definitions_.contains(name);
    return reference(name);
  }

  /// Not `{}`, which llama.cpp reads as any object.
  value anything() {
    static const value any = value_map{
        {"anyOf", value_list{of_type("string"), of_type("number"), of_type("boolean"), of_type("null"),
                             value_map{{"type", "array"}, {"items", reference("any")}},
                             value_map{{"type", "object"}, {"additionalProperties", true}}}}};
    definitions_.set("any", any);
    made_.is_whole = false;
    made_.is_closed = false;
    made_.is_recursive = true;
    return reference("any");
  }

  schema::reference_index references_;
  std::map<const value_map*, std::string> names_;
  value_map definitions_;  ///< Each is added once it is complete.
  portable_schema made_;
};

}  // namespace

std::optional<portable_schema> make_portable(const value& document) {
  return document.if_map() != nullptr ? weakener{document}.whole() : std::nullopt;
}

}  // namespace mkfan
