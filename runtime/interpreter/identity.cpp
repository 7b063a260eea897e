#include "runtime/interpreter/identity.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/hash.hpp"
#include "runtime/interpreter/requests.hpp"

namespace mkfan {
namespace {

/// Stored hashes come from this, so what it is given, and in which order, is part of an edition.
struct request_hasher {
  std::uint64_t hash = 0;

  void add(std::string_view text) { hash = checksum(text, hash); }
  void add_number(std::uint64_t number) { hash = checksum({}, hash + number + 1); }

  /// A stored list counts by its length: how it is cut into chunks depends on timing.
  void add_value(const value& content) {
    add(content.kind_name());
    add_number(list_size(content));
    for (const value& item : content.items()) {
      add_value(item);
    }
    for (const auto& [key, member] : content.entries()) {
      add(key);
      add_value(member);
    }
    if (!content.is_list() && content.if_map() == nullptr) {
      add(format_value(content, no_chunks(), 0).text);
    }
  }

  call_kind operator()(const model_request& model) {
    add(to_string(model.call.tier));
    add_number(static_cast<std::uint64_t>(std::lround(model.call.temperature * 100)));
    add_number(model.call.reason ? 1 : 0);
    add(model.lasting_system());
    add(model.user.text());
    for (const auto& [start, end] : model.user.fences()) {
      add_number(start);
      add_number(end);
    }
    for (const picture_part& part : model.call.pictures) {
      add(part.shown.hash);
    }
    add(model.variant);
    return model.call.is_judge() ? call_kind::judge : call_kind::produce;
  }

  call_kind operator()(const tool_request& tool) {
    add(tool.call.name);
    add_value(tool.call.input);
    return call_kind::tool;
  }

  /// Its context follows from the answers before it, and can be long.
  call_kind operator()(const hook_call& hook) {
    add(hook.name);
    add_value(hook.output);
    return call_kind::hook;
  }

  call_kind operator()(const person_request& person) {
    add(person.text);
    add(person.reply_to);
    add_value(person.output);
    add_number(static_cast<std::uint64_t>(person.turn));
    return call_kind::person;
  }
};

}  // namespace

request_id identify(const call_request& call) {
  request_hasher hasher;
  const call_kind kind = std::visit(hasher, call.what);
  return {kind, call.state, hasher.hash};
}

std::string describe(const request_id& id) {
  const char* what = id.kind == call_kind::judge    ? "the judge"
                     : id.kind == call_kind::tool   ? "the tool"
                     : id.kind == call_kind::hook   ? "a hook"
                     : id.kind == call_kind::person ? "the question"
                                                    : "the prompt";
  return fmt::format("{} of state '{}'", what, id.state);
}

}  // namespace mkfan
