#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "base/display.hpp"

namespace mkfan {

struct table_column {
  std::string heading;
  bool right_aligned = false;
  bool keep_whole = false;  ///< For an id that people copy.
};

struct table_cell {
  table_cell(std::string content, style how = style::plain) : text{std::move(content)}, look{how} {}
  table_cell(const char* content) : text{content} {}

  std::string text;  ///< May be untrusted.
  style look = style::plain;
};

/// Aligned columns for people to read. Pure.
class text_table {
public:
  explicit text_table(std::vector<table_column> columns);

  /// @pre One cell for each column.
  void add(std::vector<table_cell> row);
  /// Cuts the widest columns until the lines fit in `width`; 0 means no limit.
  [[nodiscard]] std::string render(std::size_t width, palette paint) const;

private:
  [[nodiscard]] std::vector<std::size_t> fitted_widths(std::size_t width) const;

  std::vector<table_column> columns_;
  std::vector<std::vector<table_cell>> rows_;  ///< The headings first.
};

}  // namespace mkfan
