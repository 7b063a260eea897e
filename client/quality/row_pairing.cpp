#include "client/quality/row_pairing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/files/record_spool.hpp"
#include "base/hash.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

void pair_by_place(answer_table& a, answer_table& b, const pair_visitor& visit) {
  for (std::uint64_t in_a = 0, in_b = 0; in_a < a.size() && in_b < b.size();) {
    if (a.place(in_a) == b.place(in_b)) {
      visit(a.row(in_a++), b.row(in_b++));
    } else {
      ++(a.place(in_a) < b.place(in_b) ? in_a : in_b);
    }
  }
}

/// Finds a table's rows by a column. Case counts in a key, as it does in most ids.
class key_index {
public:
  using key_hash = std::pair<std::uint64_t, std::uint64_t>;

  key_index(answer_table& rows, const std::string& typed) : rows_{rows}, column_{rows.column(typed)} {
    entries_.reserve(rows.size());
    for (std::uint64_t index = 0; index < rows.size(); ++index) {
      const value item = rows.item(index);
      if (key_in(item).empty()) {
        refuse("blank-key", fmt::format("{} has no '{}'", rows.branch(index), typed));
      }
      entries_.emplace_back(hash_in(item), index);
    }
    std::ranges::sort(entries_);
    if (const auto twin = std::ranges::adjacent_find(entries_, {}, &entry::first); twin != entries_.end()) {
      refuse("duplicate-key",
             fmt::format("{} and {} have the same '{}': {}", rows.branch(twin[0].second),
                         rows.branch(twin[1].second), typed, key_in(rows.item(twin->second))));
    }
  }

  [[nodiscard]] key_hash hash_in(const value& item) const {
    const std::string key = key_in(item);
    return {checksum(key, 1), checksum(key, 2)};
  }

  [[nodiscard]] std::optional<std::uint64_t> find(const key_hash& key) const {
    const auto found = std::ranges::lower_bound(entries_, key, {}, &entry::first);
    return found != entries_.end() && found->first == key ? std::optional{found->second} : std::nullopt;
  }

private:
  using entry = std::pair<key_hash, std::uint64_t>;

  [[nodiscard]] std::string key_in(const value& item) const { return label_text(part_of(item, column_)); }

  [[noreturn]] void refuse(const char* code, const std::string& cause) const {
    throw input_error{{.code = code,
                       .message = fmt::format("in run '{}', {}", rows_.reader().id(), cause),
                       .remedy = advise("unique-key")}};
  }

  answer_table& rows_;
  std::string column_;
  std::vector<entry> entries_;
};

/// A table's rows in any order. The store would load a whole page for each.
class spooled_rows {
public:
  explicit spooled_rows(answer_table& rows) {
    offsets_.reserve(rows.size());
    for (std::uint64_t index = 0; index < rows.size(); ++index) {
      const answer_row row = rows.row(index);
      offsets_.push_back(
          spool_.add(encode_value(value_list{static_cast<int>(row.status), row.output, row.error})));
    }
  }

  /// It has no item.
  [[nodiscard]] answer_row at(std::uint64_t index) {
    std::uint64_t offset = offsets_.at(index);
    const value stored = decode_value(spool_.read(offset));
    const value_list& parts = stored.items();
    return {.index = index,
            .status = static_cast<row_status>(parts.at(0).integer_or(0)),
            .output = parts.at(1),
            .error = parts.at(2).text()};
  }

private:
  record_spool spool_;
  std::vector<std::uint64_t> offsets_;
};

void pair_by_key(answer_table& a, answer_table& b, const std::string& key, const pair_visitor& visit) {
  const key_index keys_of_a{a, key};
  const key_index keys_of_b{b, key};
  spooled_rows rows_of_b{b};
  for (std::uint64_t index = 0; index < a.size(); ++index) {
    if (const std::optional<std::uint64_t> twin = keys_of_b.find(keys_of_a.hash_in(a.item(index)))) {
      visit(a.row(index), rows_of_b.at(*twin));
    }
  }
}

}  // namespace

void pair_rows(answer_table& a, answer_table& b, const std::string& key, const pair_visitor& visit) {
  key.empty() ? pair_by_place(a, b, visit) : pair_by_key(a, b, key, visit);
}

}  // namespace mkfan
