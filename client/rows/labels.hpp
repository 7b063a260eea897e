#pragma once

#include <functional>
#include <map>

#include "runtime/value/value.hpp"

namespace mkfan {

using label_visitor = std::function<void(const std::string& field, const std::string& label)>;

/// Shows each text, number, truth value and null of an output, under the dotted path of its keys. A list's
/// items share its path, which is empty at the top. A long text is cut, and a list that is too long for
/// memory is left out.
void for_each_label(const value& output, const label_visitor& see);

/// How many outputs have each label in each field. Pure, and bounded: a field with over 1,000 labels is free
/// text and is dropped, and only the first 32 fields count.
class label_tally {
public:
  void add(const value& output);

  /// `{rows, fields: [{field, labels: [{label, count}]}]}`, the commonest label first. It leaves out a field
  /// in which no label comes twice.
  [[nodiscard]] value_map document() const;

private:
  struct count {
    std::uint64_t rows = 0;
    std::uint64_t last_row = 0;  ///< So that a list with a label twice counts once.
  };
  struct field {
    std::string name;
    bool is_free_text = false;
    std::map<std::string, count> labels;
  };

  std::uint64_t rows_ = 0;
  std::vector<field> fields_;
};

}  // namespace mkfan
