#pragma once

#include <string_view>
#include <vector>

#include "runtime/schema/keywords.hpp"

namespace mkfan::schema {

/// What follows a keyword. Each reader throws `refusal` when it is not of that form.
class argument {
public:
  argument(site at, rule_source& source) : at_{std::move(at)}, source_{source} {}

  [[nodiscard]] const value& content() const { return at_.content; }

  [[nodiscard]] bool flag() const;
  [[nodiscard]] const std::string& text() const;
  [[nodiscard]] const value& number() const;
  [[nodiscard]] std::size_t count() const;
  [[nodiscard]] const value_list& keys() const;
  [[nodiscard]] unsigned types() const;
  /// `source` is this argument, or the key that it is under.
  [[nodiscard]] pattern regex(const std::string& source) const;

  [[nodiscard]] const rule* subschema(applied_to target) const;
  [[nodiscard]] std::vector<const rule*> subschemas(applied_to target) const;
  [[nodiscard]] const rule* referred_to() const;
  /// The rule of `keywords`, which say the same as this argument does.
  [[nodiscard]] const rule* restated(value_map keywords) const;
  [[nodiscard]] std::vector<std::pair<std::string, argument>> members() const;

  void require(bool holds, std::string_view wanted) const;
  [[noreturn]] void refuse(std::string cause, std::string remedy) const;

private:
  site at_;
  rule_source& source_;
};

}  // namespace mkfan::schema
