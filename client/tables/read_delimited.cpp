#include <fmt/format.h>

#include "client/tables/csv_records.hpp"
#include "client/tables/table_builder.hpp"

namespace mkfan {
namespace {

constexpr std::size_t sample_bytes = 1U << 20;
/// No text holds it, so a line is one cell.
constexpr char no_delimiter = '\0';

enum class quoting {
  standard,  ///< Quotes may hold delimiters and line breaks.
  plain,     ///< Each line is a record, and its quotes are text.
};

struct dialect {
  char delimiter = ',';
  quoting quotes = quoting::standard;
  table_layout layout;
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

table_record split_plainly(std::string_view line, std::size_t number, char delimiter) {
  table_record record{number, split(line, delimiter)};
  for (std::string& cell : record.cells) {
    cell = std::string{trim(cell)};
  }
  return record;
}

std::vector<table_record> filled_records(const std::vector<std::string>& lines, char delimiter,
                                         quoting quotes) {
  std::vector<table_record> records;
  csv_splitter splitter{delimiter};
  for (std::size_t at = 0; at < lines.size(); ++at) {
    if (quotes == quoting::plain) {
      records.push_back(split_plainly(lines[at], at + 1, delimiter));
    } else if (const auto outcome = splitter.feed(lines[at], at + 1);
               outcome == csv_splitter::outcome::record) {
      records.push_back(splitter.record());
    } else if (outcome == csv_splitter::outcome::bad_quote) {
      break;
    }
  }
  std::erase_if(records, [](const table_record& each) { return each.filled() == 0; });
  return records;
}

/// The first of the `delimiters` wins a tie.
dialect find_dialect(const std::vector<std::string>& sample, std::string_view delimiters,
                     const read_options& options) {
  std::optional<dialect> best;
  for (const char delimiter : delimiters) {
    std::vector<table_record> records = filled_records(sample, delimiter, quoting::standard);
    if (records.empty() && delimiter == '\t') {  // The very first line has a quote that is text.
      records = filled_records(sample, delimiter, quoting::plain);
    }
    const table_layout layout = find_layout(records, options);
    if (!best || (!records.empty() && best->layout.likelihood < layout.likelihood)) {
      best = {delimiter, quoting::standard, layout};
    }
  }
  return best.value();
}

/// A TSV's quotes are text if each line has the header's tabs, and some line is no record by itself. That
/// takes the whole file, since the first such quote may come anywhere.
bool has_plain_quotes(text_source source, const table_layout& layout) try {
  bool has_stray_quote = false;
  while (const std::optional<std::string_view> line = source.next_line()) {
    if (source.line_number() < layout.first_line || trim_start(*line).empty()) {
      continue;
    }
    if (static_cast<std::size_t>(std::ranges::count(*line, '\t')) + 1 != layout.width) {
      return false;
    }
    if (!has_stray_quote && line->find('"') != std::string_view::npos) {
      csv_splitter alone{'\t'};
      has_stray_quote = alone.feed(*line, 1) != csv_splitter::outcome::record ||
                        alone.record().cells.size() != layout.width;
    }
  }
  return has_stray_quote;
} catch (const input_error&) {
  return false;  // The reading proper meets it, unless a limit stops that first.
}

class delimited_reader {
public:
  delimited_reader(text_source& source, const dialect& spelling, row_feed& rows)
      : source_{source},
        dialect_{spelling},
        table_{source.name(), spelling.layout, rows},
        splitter_{spelling.delimiter} {}

  [[nodiscard]] bool wants_more() const { return table_.wants_more(); }

  void take_line(std::string_view line, std::size_t number) {
    if (number <= dialect_.layout.first_line && line.starts_with("```")) {
      refuse("code-fence", number, "the table is inside a Markdown code fence",
             "remove the two lines of backticks");
    }
    if (dialect_.quotes == quoting::plain) {
      table_record record = split_plainly(line, number, dialect_.delimiter);
      table_.take(record, line);
      return;
    }
    const auto outcome = splitter_.feed(line, number);
    source_.check_row_size(splitter_.record_bytes(), splitter_.record().line);
    if (outcome == csv_splitter::outcome::bad_quote) {
      refuse("bad-quote", splitter_.record().line,
             fmt::format("a quoted cell of this row has a lone quote inside it, on line {}", number),
             "close the cell's quotes, and write a quote inside them twice");
    }
    if (outcome == csv_splitter::outcome::record) {
      table_.take(splitter_.record(), line);
    }
  }

  void finish() {
    if (splitter_.inside_quotes()) {
      refuse("bad-quote", splitter_.record().line, "a quote in this row is never closed",
             "close it, and check that the file is complete");
    }
  }

private:
  [[noreturn]] void refuse(const char* code, std::size_t line, const std::string& message,
                           const char* remedy) const {
    throw input_error{{.code = code, .where = {source_.name(), line}, .message = message, .remedy = remedy}};
  }

  text_source& source_;
  dialect dialect_;
  table_builder table_;
  csv_splitter splitter_;
};

void read_delimited(const input_file& file, std::string_view delimiters, row_feed& rows) {
  text_source source{file, rows.options.encoding};
  const std::vector<std::string> sample = read_sample(source);
  dialect spelling = find_dialect(sample, delimiters, rows.options);
  const bool has_tabs =
      spelling.delimiter == '\t' && (spelling.layout.width > 1 || delimiters.front() == '\t');
  if (has_tabs && has_plain_quotes({file, rows.options.encoding}, spelling.layout)) {
    rows.warn_once({.code = "plain-quotes",
                    .where = {file.name},
                    .message = "each line is read as one row, and its quotes as text"});
    spelling.quotes = quoting::plain;
    spelling.layout = find_layout(filled_records(sample, '\t', quoting::plain), rows.options);
  } else if (spelling.layout.width == 1) {
    spelling.delimiter = no_delimiter;
  }
  rows.summary.has_byte_order_mark = source.has_byte_order_mark();
  delimited_reader reader{source, spelling, rows};
  for (std::size_t at = 0; at < sample.size() && reader.wants_more(); ++at) {
    reader.take_line(sample[at], at + 1);
  }
  std::optional<std::string_view> line;
  while (reader.wants_more() && (line = source.next_line())) {
    reader.take_line(*line, source.line_number());
  }
  reader.finish();
}

}  // namespace

void read_csv(const input_file& file, row_feed& rows) {
  read_delimited(file, ",;\t", rows);
}

void read_tsv(const input_file& file, row_feed& rows) {
  read_delimited(file, "\t,;", rows);
}

}  // namespace mkfan
