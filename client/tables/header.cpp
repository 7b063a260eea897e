#include "client/tables/header.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_title_rows = 10;

header_likelihood judge(const table_record& row, std::span<const table_record> below,
                        const std::set<std::string>& keys) {
  std::set<std::string> missing = keys;
  for (const std::string& cell : row.cells) {
    missing.erase(column_identity(cell));
  }
  const auto alike = std::count_if(below.begin(), below.end(),
                                   [&](const auto& other) { return other.cells.size() == row.cells.size(); });
  return {.keys_matched = keys.size() - missing.size(),
          .several_cells = row.filled() > 1,
          .fits_the_rows = 2 * alike > std::ssize(below),
          .earliness = -static_cast<std::ptrdiff_t>(row.line),
          .cells = row.filled()};
}

/// A number, a date or a time.
bool is_figure(std::string_view cell) {
  return cell.find_first_of("0123456789") != std::string_view::npos &&
         cell.find_first_not_of("0123456789+-.,:/% ") == std::string_view::npos;
}

/// Whether some cell of the row is a figure over figures, or comes again in its column.
bool is_like_the_rows(const table_record& row, std::span<const table_record> below) {
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const std::string& cell = row.cells[at];
    const auto is_alike = [&](const table_record& other) {
      return at < other.cells.size() && other.cells.back() != row.cells.back() &&
             (is_figure(cell) ? is_figure(other.cells[at]) : other.cells[at] == cell);
    };
    if (!trim(cell).empty() && std::ranges::any_of(below, is_alike)) {
      return true;
    }
  }
  return false;
}

bool reads_like_prose(const table_record& row) {
  return std::ranges::any_of(row.cells, [](const std::string& cell) {
    return std::ranges::count(cell, ' ') >= 2 || is_figure(cell);
  });
}

/// Whether the machine reads only numbered columns, and `row` has something in one of them. Under a header
/// such a column would have no name.
bool is_read_by_number(const table_record& row, const std::set<std::string>& keys) {
  std::size_t numbered = 0;
  bool is_filled = false;
  for (std::size_t at = 0; at < row.cells.size(); ++at) {
    const bool is_read = keys.contains(column_identity(numbered_column(at)));
    numbered += is_read ? 1 : 0;
    is_filled = is_filled || (is_read && !trim(row.cells[at]).empty());
  }
  return numbered == keys.size() && is_filled;
}

/// Skipping data as a title would lose rows, so a later row needs evidence. One name among a row's cells can
/// be chance, unless all above it are narrower or have one cell.
std::size_t likeliest_header(std::span<const table_record> records, const std::set<std::string>& keys) {
  std::size_t best = 0;
  header_likelihood best_score = judge(records.front(), records.subspan(1), keys);
  std::size_t widest_above = best_score.cells;
  for (std::size_t at = 1; at < std::min(records.size(), most_title_rows + 1); ++at) {
    const header_likelihood score = judge(records[at], records.subspan(at + 1), keys);
    const bool stands_out = score.cells > widest_above;
    const bool named = score.keys_matched > (stands_out || widest_above == 1 ? 0 : 1);
    const bool under_titles = widest_above == 1 && stands_out && score.fits_the_rows;
    if ((named || under_titles) && best_score < score) {
      best = at;
      best_score = score;
    }
    widest_above = std::max(widest_above, score.cells);
  }
  return best;
}

}  // namespace

std::string column_identity(std::string_view name) {
  utf8proc_uint8_t* folded = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(name.data()), std::ssize(name), &folded,
                   static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD));
  const std::unique_ptr<void, void (*)(void*)> owner{folded, std::free};
  std::string_view rest{reinterpret_cast<const char*>(folded), size > 0 ? static_cast<std::size_t>(size) : 0};
  std::string identity;
  while (!rest.empty()) {
    identity += rest.substr(0, word_length(rest));
    rest.remove_prefix(word_length(rest));
    rest.remove_prefix(first_code_points(rest, 1).size());
  }
  std::erase(identity, '_');
  return identity;
}

std::string numbered_column(std::size_t index) {
  return fmt::format("column_{}", index + 1);
}

table_layout find_layout(std::span<const table_record> records, const read_options& options) {
  if (records.empty()) {
    return {.first = options.has_header == false ? first_row::data : first_row::header};
  }
  std::set<std::string> keys;
  std::ranges::transform(options.item_keys, std::inserter(keys, keys.end()), column_identity);
  keys.erase("");
  const auto layout_at = [&](std::size_t at, first_row first) {
    return table_layout{records[at].line, records[at].cells.size(), first,
                        judge(records[at], records.subspan(at + 1), keys)};
  };
  const std::size_t at = likeliest_header(records, keys);
  const table_layout named = layout_at(at, first_row::header);
  if (options.has_header.value_or(named.likelihood.keys_matched > 0)) {
    return named;
  }
  if (options.has_header == false || is_read_by_number(records.front(), keys)) {
    return layout_at(0, first_row::data);
  }
  return layout_at(at, is_like_the_rows(records[at], records.subspan(at + 1)) ? first_row::ambiguous
                       : reads_like_prose(records[at])                        ? first_row::doubtful
                                                                              : first_row::header);
}

}  // namespace mkfan
