#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "client/tables/csv_records.hpp"
#include "client/tables/formats.hpp"
#include "client/tables/header.hpp"

namespace mkfan {
namespace {

constexpr std::size_t sample_lines = 60;
constexpr std::size_t sample_bytes = 1U << 20;

struct table_column {
  std::string header;
  bool unnamed = false;
  std::vector<std::string> keys;  ///< What a row's map calls it; more than one if placeholders differ.
};

class table_reader {
public:
  table_reader(text_source& source, table_layout layout, row_feed& rows)
      : source_{source}, layout_{layout}, rows_{rows}, splitter_{layout.delimiter} {}

  [[nodiscard]] bool wants_more() const { return columns_.empty() || !rows_.full(); }

  void take_line(std::string_view line, std::size_t number) {
    const auto outcome = splitter_.feed(line, number);
    csv_record& record = splitter_.record();
    source_.check_row_size(splitter_.record_bytes(), record.line);
    if (outcome == csv_splitter::outcome::bad_quote) {
      refuse("bad-quote",
             fmt::format("a quoted cell of this row has a lone quote inside it, on line {}", number),
             "close the cell's quotes, and write a quote inside them twice");
    }
    if (outcome != csv_splitter::outcome::record || record.filled() == 0) {
      return;
    }
    if (columns_.empty() && line.starts_with("```")) {
      refuse("code-fence", "the table is inside a Markdown code fence", "remove the two lines of backticks");
    }
    if (record.line < layout_.header_line) {
      warn("title-skipped",
           fmt::format("line {} is read as the header, and what is above it is skipped", layout_.header_line),
           line);
    } else if (columns_.empty()) {
      take_header(record.cells);
    } else {
      take_row(record.cells);
    }
  }

  void finish() {
    if (splitter_.inside_quotes()) {
      refuse("bad-quote", "a quote in this row is never closed",
             "close it, and check that the file is complete");
    }
  }

private:
  /// As where exports were joined end to end, with the byte order mark of each.
  [[nodiscard]] bool repeats_header(const std::vector<std::string>& cells) const {
    const auto same = [](const table_column& each, const std::string& cell) {
      return column_identity(each.header) == column_identity(cell);
    };
    return columns_.size() > 1 && cells.back() == columns_.back().header &&
           std::equal(columns_.begin(), columns_.end(), cells.begin(), same);
  }

  [[nodiscard]] bool has_nothing_to_read(const std::vector<std::string>& cells) const {
    return !read_columns_.empty() &&
           std::all_of(read_columns_.begin(), read_columns_.end(),
                       [&](std::size_t at) { return trim_start(cells[at]).empty(); });
  }

  /// Totals have their label first, and units stand under the header with nothing in the first column.
  [[nodiscard]] bool looks_like_totals_or_units(const std::vector<std::string>& cells) const {
    if (columns_.size() == 1 || columns_.front().unnamed) {
      return false;
    }
    constexpr std::size_t longest_label = 16;
    const std::string label = cells.front().size() <= longest_label ? ascii_lower(cells.front()) : "text";
    return label.empty()
               ? rows_.summary.rows == 0
               : label == "total" || label == "totals" || label == "subtotal" || label == "grand total";
  }

  void take_header(std::vector<std::string>& cells) {
    while (trim(cells.back()).empty()) {
      cells.pop_back();
    }
    if (cells.size() > limits::table_columns) {
      refuse("too-many-columns", fmt::format("the header has more than {} columns", limits::table_columns),
             "keep the columns that the machine needs");
    }
    std::set<std::string> seen;
    for (const std::string& cell : cells) {
      const bool unnamed = trim(cell).empty();
      std::string header = unnamed ? fmt::format("column_{}", columns_.size() + 1) : std::string{trim(cell)};
      if (!seen.insert(header).second) {
        refuse("twin-columns", fmt::format("two columns are named '{}'", header), "rename or remove one");
      }
      rows_.summary.headers.push_back(header);
      columns_.push_back({std::move(header), unnamed});
    }
    assign_keys();
  }

  void assign_keys() {
    std::multimap<std::string, table_column*> by_identity;
    for (table_column& each : columns_) {
      by_identity.emplace(column_identity(each.header), &each);
    }
    for (const std::string& key : std::set(rows_.options.item_keys.begin(), rows_.options.item_keys.end())) {
      const auto [first, end] = by_identity.equal_range(column_identity(key));
      if (std::distance(first, end) > 1) {
        refuse("twin-columns",
               fmt::format("{{{{item.{}}}}} could mean the column '{}' or '{}'", key, first->second->header,
                           std::next(first)->second->header),
               "rename one, so that their letters or digits differ");
      }
      if (first != end) {
        first->second->keys.push_back(key);
        read_columns_.push_back(static_cast<std::size_t>(first->second - columns_.data()));
      }
    }
    for (table_column& each : columns_) {
      if (each.keys.empty()) {
        each.keys.push_back(each.header);
      }
    }
  }

  void take_row(std::vector<std::string>& cells) {
    while (cells.size() > columns_.size() && trim(cells.back()).empty()) {
      cells.pop_back();
    }
    if (cells.size() != columns_.size()) {
      refuse("ragged-row",
             fmt::format("the header on line {} has {} columns, but this row has {}", layout_.header_line,
                         columns_.size(), cells.size()),
             cells.size() > columns_.size()
                 ? "put quotes around a cell that holds the delimiter, or name the column"
                 : "add the empty cells, or put quotes around a cell that spans lines");
    }
    if (repeats_header(cells)) {
      warn("header-repeated", "this row repeats the header; every such row is skipped");
    } else {
      add_row(cells);
    }
  }

  void add_row(std::vector<std::string>& cells) {
    if (has_nothing_to_read(cells)) {
      warn("nothing-to-read", "this row is blank in all the columns that the machine reads");
    } else if (looks_like_totals_or_units(cells)) {
      warn("totals-or-units", "this row looks like totals or units rather than data, but is run too");
    }
    value_map row;
    row.reserve(cells.size());
    for (std::size_t at = 0; at < cells.size(); ++at) {
      if (columns_[at].unnamed && cells[at].empty()) {
        continue;  // A spreadsheet's margin.
      }
      const value cell{std::move(cells[at])};
      for (const std::string& key : columns_[at].keys) {
        row.set(key, cell);
      }
    }
    rows_.add(std::move(row));
  }

  void warn(const char* code, const std::string& message, std::string_view excerpt = {}) {
    rows_.warn_once({.code = code,
                     .where = {source_.name(), splitter_.record().line},
                     .message = message,
                     .excerpt = std::string{excerpt}});
  }

  [[noreturn]] void refuse(const char* code, const std::string& message, const char* remedy) {
    throw input_error{diagnostic{.code = code,
                                 .where = {source_.name(), splitter_.record().line},
                                 .message = message,
                                 .remedy = remedy}};
  }

  text_source& source_;
  table_layout layout_;
  row_feed& rows_;
  csv_splitter splitter_;
  std::vector<table_column> columns_;
  std::vector<std::size_t> read_columns_;  ///< Those that placeholders name.
};

std::vector<std::string> read_sample(text_source& source) {
  std::vector<std::string> lines;
  std::optional<std::string_view> line;
  for (std::size_t bytes = 0;
       lines.size() < sample_lines && bytes < sample_bytes && (line = source.next_line());) {
    bytes += lines.emplace_back(*line).size();
  }
  return lines;
}

}  // namespace

void read_table(text_source& source, std::string_view delimiters, row_feed& rows) {
  const std::vector<std::string> sample = read_sample(source);
  table_reader reader{source, find_layout(sample, delimiters, rows.options.item_keys), rows};
  for (std::size_t at = 0; at < sample.size() && reader.wants_more(); ++at) {
    reader.take_line(sample[at], at + 1);
  }
  std::optional<std::string_view> line;
  while (reader.wants_more() && (line = source.next_line())) {
    reader.take_line(*line, source.line_number());
  }
  reader.finish();
}

}  // namespace mkfan
