#include "client/tables/header.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>
#include <set>
#include <span>

#include "base/text.hpp"
#include "client/tables/csv_records.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_title_rows = 10;

/// How much a row looks like the header. The fields count in their order.
struct likelihood {
  std::size_t keys_matched = 0;
  bool several_cells = false;
  bool fits_the_rows = false;
  std::ptrdiff_t earliness = 0;
  std::size_t cells = 0;

  auto operator<=>(const likelihood&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm.
};

std::vector<csv_record> filled_records(const std::vector<std::string>& lines, char delimiter) {
  std::vector<csv_record> records;
  csv_splitter splitter{delimiter};
  for (std::size_t at = 0; at < lines.size(); ++at) {
    const auto outcome = splitter.feed(lines[at], at + 1);
    if (outcome == csv_splitter::outcome::bad_quote) {
      break;
    }
    if (outcome == csv_splitter::outcome::record && splitter.record().filled() != 0) {
      records.push_back(splitter.record());
    }
  }
  return records;
}

likelihood judge(const csv_record& row, std::span<const csv_record> below,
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

table_layout find_layout(const std::vector<std::string>& lines, std::string_view delimiters,
                         const std::vector<std::string>& item_keys) {
  std::set<std::string> keys;
  std::transform(item_keys.begin(), item_keys.end(), std::inserter(keys, keys.end()), column_identity);
  keys.erase("");

  table_layout best{delimiters.front()};
  std::optional<likelihood> best_score;
  for (const char delimiter : delimiters) {
    const std::vector<csv_record> records = filled_records(lines, delimiter);
    std::size_t widest_above = 0;
    for (std::size_t at = 0; at < std::min(records.size(), most_title_rows + 1); ++at) {
      const likelihood score = judge(records[at], std::span{records}.subspan(at + 1), keys);
      // Skipping data as a title would lose rows, so a later row needs evidence. One name among
      // a row's cells can be chance, unless all above it are narrower or have one cell.
      const bool stands_out = score.cells > widest_above;
      const bool named = score.keys_matched > (stands_out || widest_above == 1 ? 0 : 1);
      const bool under_titles = widest_above == 1 && stands_out && score.fits_the_rows;
      if ((at == 0 || named || under_titles) && (!best_score || *best_score < score)) {
        best = {delimiter, records[at].line};
        best_score = score;
      }
      widest_above = std::max(widest_above, score.cells);
    }
  }
  return best;
}

}  // namespace mkfan
