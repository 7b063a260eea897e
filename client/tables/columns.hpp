#pragma once

#include "client/tables/formats.hpp"

namespace mkfan {

/// A table's columns, and the keys that its rows have for them.
class column_map {
public:
  /// A blank header becomes `column_N`, and the later of two that are alike gets a number. `rows` is told
  /// the headers. @throws input_error, at `where`, if a placeholder could mean two columns.
  column_map(const std::vector<std::string>& headers, row_feed& rows, const location& where);

  [[nodiscard]] std::size_t size() const { return columns_.size(); }
  [[nodiscard]] bool is_named(std::size_t at) const { return columns_[at].is_named; }
  /// Those that placeholders name.
  [[nodiscard]] const std::vector<std::size_t>& read() const { return read_; }

  /// @pre There is a cell for each column.
  [[nodiscard]] value row_of(const value_list& cells) const;

private:
  struct column {
    std::string header;
    bool is_named = true;
    std::vector<std::string> keys;  ///< More than one if placeholders spell it differently.
  };

  void assign_keys(const std::vector<std::string>& item_keys, const location& where);

  std::vector<column> columns_;
  std::vector<std::size_t> read_;
};

}  // namespace mkfan
