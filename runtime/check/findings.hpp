#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/yaml/yaml.hpp"

namespace mkfan {

[[nodiscard]] bool has_errors(const std::vector<diagnostic>& all);

/// Collects what is wrong with one document, which must outlive it.
class findings {
public:
  explicit findings(const yaml_document& document) : document_{document} {}

  [[nodiscard]] const yaml_document& document() const { return document_; }

  void at_key(const yaml_path& path, severity level, std::string code, std::string message, advice remedy);
  void at_value(const yaml_path& path, severity level, std::string code, std::string message, advice remedy);
  void add(diagnostic placed) { all_.push_back(std::move(placed)); }

  /// `nearest_name`, until there are more findings than anyone reads: each search costs a pass over the
  /// names.
  [[nodiscard]] std::optional<std::string> nearest(std::string_view typed,
                                                   const std::vector<std::string>& names) const;
  /// A remedy for an unknown name: the nearest one, or else the first few that would do.
  [[nodiscard]] std::string suggest(std::string_view typed, const std::vector<std::string>& names) const;

  /// In the order of the file.
  [[nodiscard]] std::vector<diagnostic> take();

private:
  const yaml_document& document_;
  std::vector<diagnostic> all_;
};

}  // namespace mkfan
