#include "frontends/terminal/text_table.hpp"

#include <algorithm>
#include <numeric>

#include "base/assert.hpp"

namespace mkfan {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t narrowest_column = 4;

}  // namespace

text_table::text_table(std::vector<table_column> columns) : columns_{std::move(columns)}, rows_(1) {
  for (const table_column& column : columns_) {
    rows_.front().emplace_back(column.heading, style::bold);
  }
}

void text_table::add(std::vector<table_cell> row) {
  MKFAN_ASSERT(row.size() == columns_.size());
  for (table_cell& cell : row) {
    cell.text = printable_line(cell.text);
  }
  rows_.push_back(std::move(row));
}

std::vector<std::size_t> text_table::fitted_widths(std::size_t width) const {
  std::vector<std::size_t> widths(columns_.size());
  for (const auto& row : rows_) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], display_width(row[at].text));
    }
  }
  const auto too_wide = [&] {
    return width != 0 && std::reduce(widths.begin(), widths.end(), column_gap * (widths.size() - 1)) > width;
  };
  for (std::size_t cap = width; cap >= narrowest_column && too_wide(); --cap) {
    for (std::size_t at = 0; at < widths.size(); ++at) {
      if (!columns_[at].keep_whole && !columns_[at].right_aligned) {  // A cut number would mislead.
        widths[at] = std::min(widths[at], cap);
      }
    }
  }
  return widths;
}

std::string text_table::render(std::size_t width, palette paint) const {
  const std::vector<std::size_t> widths = fitted_widths(width);
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string shown = cut_to_width(row[at].text, widths[at]);
      const std::string padding(widths[at] - display_width(shown), ' ');
      line += columns_[at].right_aligned ? padding + paint(row[at].look, shown)
                                         : paint(row[at].look, shown) + padding;
      line.append(column_gap, ' ');
    }
    text += line.erase(line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace mkfan
