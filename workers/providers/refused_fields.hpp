#pragma once

#include <set>
#include <string>
#include <string_view>

#include "runtime/value/value.hpp"

namespace mkfan {

/// Two things that a model can refuse, and that each API puts somewhere inside its request. They are among a
/// dialect's fields under these names, which are never sent.
inline constexpr const char* schema_field = "output schema";
/// Its content is the fields that mark the last shared part of the prompt.
inline constexpr const char* mark_field = "cache point";

/// The request fields that one model of one endpoint has refused. The set only grows, and a dialect
/// has finitely many fields to offer, so sending a call again after each refusal comes to an end.
class refused_fields {
public:
  [[nodiscard]] bool contains(std::string_view name, const value& content) const;
  void add(std::string_view name, const value& content);

  /// Sets the field in `fields`, unless it has been refused. Says whether it did.
  bool offer(value_map& fields, std::string name, value content) const;

private:
  std::set<std::string> fields_;
};

/// Whether this is one of the two names of the output cap, which a request may swap but never drop.
[[nodiscard]] bool is_cap_field(std::string_view name);

}  // namespace mkfan
