#include "client/tables/csv_output.hpp"

#include <csv.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include "base/text.hpp"
#include "client/tables/header.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

using column = csv_output::column;

constexpr std::size_t most_spread_keys = 1000;

/// The keys of the items or of the outputs, in the order of their first appearance.
class key_union {
public:
  explicit key_union(std::size_t most_keys) : most_keys_{most_keys} {}

  void observe(const value& content) {
    needs_whole_ = needs_whole_ || (content.if_map() == nullptr && !content.is_null());
    for (const auto& entry : content.entries()) {
      if (keys_.size() <= most_keys_ && !keys_.contains(entry.first)) {
        keys_.set(entry.first, {});
      }
    }
  }

  /// With too many keys, as when a model makes up new ones for each row, the maps stay whole.
  [[nodiscard]] std::vector<column> columns(const std::string& whole_name) const {
    if (keys_.size() > most_keys_) {
      return {{whole_name}};
    }
    std::vector<column> found;
    for (const std::string& key : keys_.keys()) {
      found.push_back({key, key});
    }
    if (needs_whole_) {
      found.push_back({whole_name});
    }
    return found;
  }

private:
  std::size_t most_keys_;
  value_map keys_;
  bool needs_whole_ = false;
};

/// Gives columns back their headers and their order, and keeps one of those that share a header.
std::vector<column> under_headers(const std::vector<column>& columns,
                                  const std::vector<std::string>& headers) {
  std::map<std::string, std::size_t> by_name;
  std::map<std::string, std::size_t> by_identity;
  for (std::size_t at = 0; at < headers.size(); ++at) {
    by_name.emplace(headers[at], at);
    by_identity.emplace(column_identity(headers[at]), at);
  }
  std::map<std::size_t, column> placed;
  std::size_t after_headers = headers.size();
  for (const column& each : columns) {
    const bool exact = by_name.contains(each.name);
    const auto& positions = exact ? by_name : by_identity;
    const auto found = positions.find(exact ? each.name : column_identity(each.name));
    if (each.key && found != positions.end()) {
      placed.emplace(found->second, column{headers[found->second], each.key});
    } else {
      placed.emplace(after_headers++, each);
    }
  }
  std::vector<column> ordered;
  ordered.reserve(placed.size());
  for (auto& entry : placed) {
    ordered.push_back(std::move(entry.second));
  }
  return ordered;
}

/// Case does not tell two names apart, because it does not in a database.
void make_unique(std::vector<column>& columns, const std::string& prefix, std::set<std::string>& taken) {
  std::vector<column*> clashing;
  for (column& each : columns) {
    if (!taken.insert(ascii_lower(each.name)).second) {
      clashing.push_back(&each);
    }
  }
  for (column* each : clashing) {
    do {
      each->name.insert(0, prefix);
    } while (!taken.insert(ascii_lower(each->name)).second);
  }
}

/// `-5`, `+1.5e-3`, and `-1,5` as much of the world writes it.
bool is_signed_number(std::string_view text) {
  std::string digits{text.substr(1)};
  std::erase(digits, ',');
  double number = 0;
  const char* end = digits.data() + digits.size();
  return text.find_first_of("+-") == 0 && digits.find_first_of("0123456789.") == 0 &&
         std::from_chars(digits.data(), end, number).ptr == end;
}

bool would_run(std::string_view text) {
  const std::string_view start = trim_start(text);
  return text.find_first_of("\t\r") == 0 || (start.find_first_of("=+-@") == 0 && !is_signed_number(start));
}

void append_cell(std::string& line, std::string_view text) {
  // Semicolons and tabs get quotes too, since some spreadsheets split at them.
  if (text.find_first_of(",;\t\"\r\n") == std::string_view::npos && !text.starts_with(' ') &&
      !text.ends_with(' ')) {
    line += text;
  } else {
    const std::size_t start = line.size();
    line.resize(start + 2 * text.size() + 2);
    line.resize(start + csv_write(&line[start], line.size() - start, text.data(), text.size()));
  }
  line += ',';
}

void append_text(std::string& line, const std::string& text) {
  would_run(text) ? append_cell(line, "'" + text) : append_cell(line, text);
}

void append_value(std::string& line, const value& content, chunk_source& chunks) {
  if (const std::string* text = content.if_string()) {
    append_text(line, *text);
  } else {
    const std::string json = to_json(content, chunks);
    append_text(line, json == "null" ? "" : json);
  }
}

void append_columns(std::string& line, const std::vector<column>& columns, const value& content,
                    chunk_source& chunks) {
  const bool spread = content.if_map() != nullptr && !columns.empty() && columns.front().key;
  for (const column& each : columns) {
    if (each.key) {
      append_value(line, content[*each.key], chunks);
    } else {
      append_value(line, spread ? value{} : content, chunks);
    }
  }
}

}  // namespace

csv_output::csv_output(const row_source& rows, const std::vector<std::string>& headers) {
  key_union items{most_spread_keys + headers.size()};
  key_union outputs{most_spread_keys};
  bool empty = true;
  rows([&](const output_row& row) {
    empty = false;
    items.observe(row.item);
    outputs.observe(row.status == row_status::ok ? row.output : value{});
  });
  item_columns_ = under_headers(items.columns("item"), headers);
  output_columns_ = outputs.columns("output");
  if (empty) {
    for (const std::string& header : headers) {
      item_columns_.push_back({header, header});
    }
  }
  std::set<std::string> taken{"status", "error"};
  make_unique(item_columns_, "input_", taken);
  make_unique(output_columns_, "output_", taken);
}

std::string csv_output::header_line() const {
  std::string line;
  for (const auto* columns : {&item_columns_, &output_columns_}) {
    for (const column& each : *columns) {
      append_text(line, each.name);
    }
  }
  return line + "status,error\n";
}

std::string csv_output::line_of(const output_row& row, chunk_source& chunks) const {
  std::string line;
  append_columns(line, item_columns_, row.item, chunks);
  append_columns(line, output_columns_, row.status == row_status::ok ? row.output : value{}, chunks);
  append_cell(line, to_string(row.status));
  append_text(line, row.error);
  line.back() = '\n';
  return line;
}

}  // namespace mkfan
