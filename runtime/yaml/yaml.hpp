#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

/// The way from a document's root to one of its values: `yaml_path{"states", name} / "gates" / 0`.
struct yaml_path {
  std::vector<std::string> steps;  ///< Keys, and list indices in decimal.

  yaml_path() = default;
  yaml_path(std::initializer_list<std::string> keys) : steps{keys} {}

  [[nodiscard]] yaml_path operator/(std::string key) const;
  [[nodiscard]] yaml_path operator/(std::size_t index) const { return *this / std::to_string(index); }
};

/// The steps joined by dots.
[[nodiscard]] std::string to_string(const yaml_path& path);

class source_text;
struct yaml_place;

/// A YAML file's value, and where each part of it was written. Immutable and cheap to copy.
/// A path that leads nowhere names the nearest key around it, which suits a missing field.
class yaml_document {
public:
  value root;
  /// Keys given twice, of which the last counts as in PyYAML, and what surprises.hpp finds.
  std::vector<diagnostic> warnings;

  yaml_document(value content, std::shared_ptr<const source_text> source,
                std::shared_ptr<const yaml_place> places);

  /// `finding` with the place and the excerpt of the value at `path`.
  [[nodiscard]] diagnostic at_value(const yaml_path& path, diagnostic finding) const;
  /// The same for the key of that value.
  [[nodiscard]] diagnostic at_key(const yaml_path& path, diagnostic finding) const;
  /// The same for the first `text` in that value's source, or for the value when it is spelled otherwise.
  [[nodiscard]] diagnostic at_text(const yaml_path& path, std::string_view text, diagnostic finding) const;

  [[nodiscard]] location locate(const yaml_path& path) const { return at_value(path, {}).where; }
  /// The source from the start of the value at `path` to the start of whatever follows it.
  [[nodiscard]] std::string_view source_of(const yaml_path& path) const;

private:
  std::shared_ptr<const source_text> source_;
  std::shared_ptr<const yaml_place> places_;
};

/// Reads one document and types it as PyYAML's `safe_load` does (YAML 1.1), except that dates stay text
/// and keys become text. An empty file is null. `file` is the name that diagnostics show.
/// @throws input_error for bad syntax, and for a document past the limits in base/limits.hpp.
[[nodiscard]] yaml_document parse_yaml(std::string_view text, const std::string& file);

}  // namespace mkfan
