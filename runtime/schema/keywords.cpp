#include "runtime/schema/keywords.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "runtime/schema/argument.hpp"
#include "runtime/schema/identity.hpp"
#include "runtime/schema/numbers.hpp"

namespace mkfan::schema {
namespace {

using enum applied_to;

/// One keyword on its way into a rule.
struct reading {
  const argument& given;
  const value& siblings;
  rule& into;
  value shown = given.content();  ///< What messages show for it. Null when it went into `all_of`.

  void also(const rule* part) {
    into.all_of.push_back(part);
    shown = nullptr;
  }
};

using reader = void (*)(reading&);

constexpr std::string_view notes[] = {"$anchor",
                                      "$comment",
                                      "$defs",
                                      "$dynamicAnchor",
                                      "$id",
                                      "$schema",
                                      "default",
                                      "definitions",
                                      "deprecated",
                                      "description",
                                      "discriminator",
                                      "example",
                                      "examples",
                                      "externalDocs",
                                      "id",
                                      "markdownDescription",
                                      "propertyOrdering",
                                      "readOnly",
                                      "title",
                                      "writeOnly",
                                      "xml"};

std::string remedy_for(const std::string& unknown, const std::vector<std::string>& known,
                       const char* general) {
  const auto nearest = nearest_name(unknown, known);
  return nearest ? fmt::format("remove it, or did you mean '{}'?", *nearest) : general;
}

template <const rule* rule::*Field, applied_to Target>
void read_subschema(reading& at) {
  at.into.*Field = at.given.subschema(Target);
}

template <count_range rule::*Range, std::size_t count_range::*End>
void read_count(reading& at) {
  at.shown = at.into.*Range.*End = at.given.count();
}

void read_enum(reading& at) {
  at.given.require(!at.given.content().items().empty(), "a list of the allowed values");
  at.given.require(is_plain_json(at.given.content()), "free of NaN and Infinity");
  for (const value& choice : at.given.content().items()) {
    at.into.choices.insert(identity_of(choice));
  }
}

void read_all_of(reading& at) {
  for (const rule* part : at.given.subschemas(same_value)) {
    at.also(part);
  }
}

/// Zod names many formats of its own, and gives the whole meaning of each in a pattern.
void read_format(reading& at) {
  const auto has_pattern = [](const value& object) { return object.entries().contains("pattern"); };
  const std::string& name = at.given.text();
  if (const format* known = find_format(name)) {
    at.into.formats.push_back(known);
  } else if (!has_pattern(at.siblings) && std::ranges::none_of(at.siblings["allOf"].items(), has_pattern)) {
    at.given.refuse(fmt::format("the format '{}' would not be enforced", name),
                    remedy_for(name, format_names(), "give a pattern beside it, or use enum in its place"));
  }
}

void read_encoding(reading& at) {
  const std::string& name = at.given.text();
  if (name != "base64" && name != "base64url" && name != "binary") {
    at.given.refuse(fmt::format("the encoding '{}' would not be enforced", name),
                    "use a pattern in its place");
  }
  at.into.formats.push_back(find_format(name));
}

bool spells_json(const value& object) {
  return object["contentMediaType"].text() == "application/json" && object["contentEncoding"].is_null();
}

void read_content_schema(reading& at) {
  if (!spells_json(at.siblings)) {
    at.given.refuse("contentSchema would not be enforced",
                    "give the contentMediaType application/json, and no contentEncoding");
  }
  at.into.content = at.given.subschema(part);
}

template <bound rule::*Side, bool Exclusive>
void read_bound_apart(reading& at) {
  const bool is_lower = Side == &rule::minimum;
  value_map keywords{{is_lower ? "minimum" : "maximum", at.given.number()}};
  if (Exclusive) {
    keywords.set(is_lower ? "exclusiveMinimum" : "exclusiveMaximum", true);
  }
  at.also(at.given.restated(std::move(keywords)));
}

/// A flag on `minimum` or `maximum` in draft 4, and a bound of its own since.
template <bound rule::*Side>
void read_exclusive(reading& at) {
  if (const bool* flag = at.given.content().if_bool()) {
    (at.into.*Side).exclusive = *flag;
  } else {
    read_bound_apart<Side, true>(at);
  }
}

void read_multiple_of(reading& at) {
  const value& step = at.into.multiple_of = at.given.number();
  at.given.require(compare(step, 0) > 0, "a number above 0");
  if (is_whole(step) && compare(step, 0x1p53) < 0) {
    at.shown = at.given.count();
  }
}

void read_items_after_tuple(reading& at) {
  at.into.closed_list = at.given.content() == false;
  at.into.other_items = at.into.closed_list ? nullptr : at.given.subschema(part);
}

/// Before draft 2020-12, a list here did the work of `prefixItems`.
void read_items(reading& at) {
  if (at.siblings.entries().contains("prefixItems")) {
    read_items_after_tuple(at);
  } else if (at.given.content().is_list()) {
    at.into.prefix_items = at.given.subschemas(part);
  } else {
    at.into.other_items = at.given.subschema(part);
  }
}

void read_additional_items(reading& at) {
  const value& items = at.siblings["items"];
  if (items.is_list() || (items.is_null() && at.siblings["prefixItems"].is_list())) {
    read_items_after_tuple(at);
  } else {
    static_cast<void>(at.given.subschema(part));  // No item is left over for it.
  }
}

void read_properties(reading& at) {
  for (const auto& [key, member] : at.given.members()) {
    at.into.properties.emplace(key, member.subschema(part));
  }
}

void read_pattern_properties(reading& at) {
  for (const auto& [source, member] : at.given.members()) {
    at.into.pattern_properties.emplace_back(member.regex(source), member.subschema(part));
  }
}

void read_additional_properties(reading& at) {
  at.into.closed_object = at.given.content() == false;
  at.into.other_properties = at.into.closed_object ? nullptr : at.given.subschema(part);
}

void read_dependents(reading& at) {
  for (const auto& [key, member] : at.given.members()) {
    at.into.dependents.emplace_back(key, member.content().is_list()
                                             ? member.restated({{"required", member.keys()}})
                                             : member.subschema(same_value));
  }
}

const std::map<std::string, reader> readers{
    {"$ref", [](reading& at) { at.also(at.given.referred_to()); }},
    {"type", [](reading& at) { at.into.types = at.given.types(); }},
    {"nullable", [](reading& at) { at.into.nullable = at.given.flag(); }},
    {"enum", read_enum},
    {"const",
     [](reading& at) {
       at.also(at.given.restated({{"enum", value_list{at.given.content()}}}));
     }},
    {"format", read_format},
    {"allOf", read_all_of},
    {"anyOf", [](reading& at) { at.into.any_of = at.given.subschemas(same_value); }},
    {"oneOf", [](reading& at) { at.into.one_of = at.given.subschemas(same_value); }},
    {"not", read_subschema<&rule::negated, same_value>},
    {"if", read_subschema<&rule::condition, same_value>},
    {"then", read_subschema<&rule::then, same_value>},
    {"else", read_subschema<&rule::otherwise, same_value>},

    {"minimum", [](reading& at) { at.into.minimum.limit = at.given.number(); }},
    {"maximum", [](reading& at) { at.into.maximum.limit = at.given.number(); }},
    {"exclusiveMinimum", read_exclusive<&rule::minimum>},
    {"exclusiveMaximum", read_exclusive<&rule::maximum>},
    {"multipleOf", read_multiple_of},
    // Pydantic's own names, which it writes for a bound on a union or after a validator.
    {"ge", read_bound_apart<&rule::minimum, false>},
    {"gt", read_bound_apart<&rule::minimum, true>},
    {"le", read_bound_apart<&rule::maximum, false>},
    {"lt", read_bound_apart<&rule::maximum, true>},

    {"minLength", read_count<&rule::length, &count_range::least>},
    {"maxLength", read_count<&rule::length, &count_range::most>},
    {"pattern", [](reading& at) { at.into.text_pattern = at.given.regex(at.given.text()); }},
    {"contentEncoding", read_encoding},
    {"contentMediaType", [](reading& at) { at.into.holds_json = spells_json(at.siblings); }},
    {"contentSchema", read_content_schema},

    {"prefixItems", [](reading& at) { at.into.prefix_items = at.given.subschemas(part); }},
    {"items", read_items},
    {"additionalItems", read_additional_items},
    {"minItems", read_count<&rule::item_count, &count_range::least>},
    {"maxItems", read_count<&rule::item_count, &count_range::most>},
    {"uniqueItems", [](reading& at) { at.into.unique_items = at.given.flag(); }},
    {"contains", read_subschema<&rule::contains, part>},
    {"minContains", read_count<&rule::contained, &count_range::least>},
    {"maxContains", read_count<&rule::contained, &count_range::most>},
    {"unevaluatedItems", read_subschema<&rule::unevaluated_items, part>},

    {"properties", read_properties},
    {"patternProperties", read_pattern_properties},
    {"additionalProperties", read_additional_properties},
    {"propertyNames", read_subschema<&rule::property_names, part>},
    {"required", [](reading& at) { at.into.required = at.given.keys(); }},
    {"minProperties", read_count<&rule::key_count, &count_range::least>},
    {"maxProperties", read_count<&rule::key_count, &count_range::most>},
    {"dependencies", read_dependents},
    {"dependentRequired", read_dependents},
    {"dependentSchemas", read_dependents},
    {"unevaluatedProperties", read_subschema<&rule::unevaluated_properties, part>},
};

[[noreturn]] void refuse_unknown(const std::string& keyword, const argument& given) {
  std::vector<std::string> known{std::begin(notes), std::end(notes)};
  for (const auto& each : readers) {
    known.push_back(each.first);
  }
  const bool is_reference = keyword == "$dynamicRef" || keyword == "$recursiveRef";
  given.refuse(fmt::format("the keyword '{}' would not be enforced", keyword),
               is_reference
                   ? "use $ref in its place"
                   : remedy_for(keyword, known, "remove it, or start its name with x- if it is a note"));
}

}  // namespace

rule read_keywords(const site& object, rule_source& source) {
  rule made{.source = object.content};
  for (const auto& [keyword, content] : object.content.entries()) {
    if (keyword.starts_with("x-") || std::ranges::find(notes, keyword) != std::end(notes)) {
      continue;
    }
    const argument given{object.enter(keyword, content), source};
    const auto found = readers.find(keyword);
    if (found == readers.end()) {
      refuse_unknown(keyword, given);
    }
    reading at{given, object.content, made};
    found->second(at);
    if (!at.shown.is_null()) {
      made.keywords.set(keyword, std::move(at.shown));
    }
  }
  return made;
}

}  // namespace mkfan::schema
