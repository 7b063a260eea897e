#pragma once

#include <cstddef>
#include <optional>

#include "runtime/value/value.hpp"

namespace mkfan {

/// A schema in the few keywords that every provider's structured output takes: types, properties, items,
/// `enum`, `anyOf` and flat `$defs`. It admits every value that the original does, since a model that is held
/// to it cannot say anything else. Bounds are left out: a server meets them by cutting a reply short.
struct portable_schema {
  value document;
  bool is_whole = true;  ///< It tells a model all that the original does, but for titles.

  // What providers set limits on.
  bool is_closed = true;  ///< No object in it takes keys beyond those that it lists.
  bool is_recursive = false;
  std::size_t optional_properties = 0;
  std::size_t unions = 0;
  std::size_t choices = 0;  ///< In all its enums.
};

/// Nothing unless the schema takes objects alone. Providers want one at the root, and a state with no `parse`
/// would keep the quotes of a JSON string.
[[nodiscard]] std::optional<portable_schema> make_portable(const value& document);

}  // namespace mkfan
