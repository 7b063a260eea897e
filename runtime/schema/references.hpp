#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/value/value.hpp"

namespace mkfan::schema {

/// A part of a schema's file.
struct site {
  value content;
  std::string path = "#";  ///< For messages, so a long one is cut.
  std::string base;        ///< The address that a `$ref` here is relative to. Nothing is fetched from it.

  /// `part`, which is under `step` here.
  [[nodiscard]] site enter(std::string_view step, const value& part) const;
};

/// Whether the keyword's argument is a value, in which nothing is a keyword.
[[nodiscard]] bool holds_data(std::string_view keyword);
/// Whether it is a map whose keys are the author's names.
[[nodiscard]] bool holds_named_parts(std::string_view keyword);

/// What `$ref` can name in one file: JSON Pointers, `$id`s and `$anchor`s.
class reference_index {
public:
  explicit reference_index(const value& document);

  [[nodiscard]] const site& root() const { return root_; }
  [[nodiscard]] std::optional<site> resolve(const site& from, std::string_view reference) const;

private:
  void add_schema(const site& at);

  site root_;
  std::map<std::string, site> by_address_;
};

}  // namespace mkfan::schema
