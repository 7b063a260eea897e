#pragma once

#include <map>
#include <string>
#include <vector>

#include "runtime/value/value.hpp"
#include "runtime/yaml/place.hpp"
#include "runtime/yaml/source_text.hpp"

namespace mkfan {

/// Collects the scalars that YAML reads otherwise than their author is likely to have meant: `NO`, `010`,
/// `Ticket #12`. Offsets are those of the nodes' places.
class surprise_finder {
public:
  /// `source` must outlive this.
  explicit surprise_finder(const source_text& source) : source_{source} {}

  void see_plain(std::size_t offset, const std::string& text, const value& typed);
  void see_quoted(std::size_t offset, const std::string& text);
  /// A key, written as `text`, that has no value.
  void see_bare_key(std::size_t offset, const std::string& text);

  /// Warns of those that go to a model unchecked: prose, such as a `prompt`, and the data under `context`,
  /// `input` and `params`. Any other field has a schema, which refuses a value of the wrong kind.
  [[nodiscard]] std::vector<diagnostic> warnings(const yaml_place& root) &&;

private:
  enum class content_kind { checked, data, prose };

  struct surprise {
    diagnostic warning;
    std::size_t offset = 0;
    bool only_in_prose = false;
  };

  void see_comment(std::size_t offset, const std::string& text);
  void collect(const yaml_place& place, const std::string& key, content_kind kind,
               std::vector<diagnostic>& into);

  const source_text& source_;
  std::map<std::size_t, surprise> by_node_;
};

}  // namespace mkfan
