#include "client/estimate/rows.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/schedule/cost.hpp"

namespace mkfan {
namespace {

constexpr std::size_t punctuation_bytes = 4;  ///< About what a list's line or a map's entry adds.

/// Close to the size of the formatted value, without formatting it.
void add_size(row_size& size, const value& content, chunk_source& chunks) {
  list_reader items{content, chunks};
  size.entries += items.size();
  size.bytes += content.text().size() + punctuation_bytes;
  if (const picture* shown = content.if_picture()) {
    size.bytes += static_cast<std::size_t>(worst_tokens(*shown) + likely_tokens(*shown));
  }
  for (std::size_t index = 0; index < items.size(); ++index) {
    add_size(size, items.at(index), chunks);
  }
  for (const auto& [key, member] : content.entries()) {
    size.bytes += key.size() + punctuation_bytes;
    add_size(size, member, chunks);
  }
}

row_size size_of_parts(const std::vector<const placeholder*>& reads, const value& item,
                       const run_rules& rules, chunk_source& chunks) {
  const bool cuts = !rules.guards.has(guard::whole_values) || rules.on_overflow == overflow_policy::clip;
  row_size size;
  for (const placeholder* name : reads) {
    if (name->root() != "item") {
      continue;
    }
    const value& part = name->below(item);
    if (cuts && rules.value_chars != 0 && part.text().size() > rules.value_chars) {
      size.bytes += format_value(part, chunks, rules.value_chars).text.size();
    } else {
      add_size(size, part, chunks);
    }
  }
  return size;
}

long band_number(std::size_t amount) {
  constexpr double width = 1.1;
  return std::lround(std::log1p(static_cast<double>(amount)) / std::log(width));
}

}  // namespace

row_size size_read(const machine_state& state, const value& item, const run_rules& rules,
                   chunk_source& chunks) {
  return size_of_parts(state.reads(), item, rules, chunks);
}

std::vector<size_band> size_bands(const machine_state& state, const value& items, const run_rules& rules,
                                  chunk_source& chunks) {
  const std::vector<const placeholder*> reads = state.reads();
  std::map<std::pair<long, long>, std::size_t> positions;
  std::vector<size_band> bands;
  list_reader list{items, chunks};
  for (std::size_t index = 0; index < list.size(); ++index) {
    size_band::member row{.index = index, .item = list.at(index)};
    row.size = size_of_parts(reads, row.item, rules, chunks);
    const auto [position, is_new] =
        positions.try_emplace({band_number(row.size.entries), band_number(row.size.bytes)}, bands.size());
    if (is_new) {
      bands.push_back({.smallest = row, .largest = row});
    }
    size_band& band = bands[position->second];
    ++band.rows;
    band.total_bytes += row.size.bytes;
    if (row.size < band.smallest.size) {
      band.smallest = std::move(row);
    } else if (row.size > band.largest.size) {
      band.largest = std::move(row);
    }
  }
  return bands;
}

value_list spread_by_length(const value& items, std::size_t count, chunk_source& chunks) {
  list_reader list{items, chunks};
  std::vector<std::pair<std::size_t, std::size_t>> by_length(list.size());
  for (std::size_t index = 0; index < list.size(); ++index) {
    row_size size;
    add_size(size, list.at(index), chunks);
    by_length[index] = {size.bytes, index};
  }
  std::sort(by_length.begin(), by_length.end());

  std::vector<std::size_t> chosen(std::min(count, list.size()));
  for (std::size_t part = 0; part < chosen.size(); ++part) {
    chosen[part] = by_length[(2 * part + 1) * list.size() / (2 * chosen.size())].second;
  }
  std::sort(chosen.begin(), chosen.end());
  value_list rows;
  rows.reserve(chosen.size());
  for (const std::size_t index : chosen) {
    rows.push_back(list.at(index));
  }
  return rows;
}

void append_copies(std::vector<chunk>& list, const value& item, std::size_t count) {
  constexpr std::size_t block = 1024;
  if (count >= block) {
    list.insert(list.end(), count / block, {.count = block, .resident = value_list(block, item)});
  }
  if (const std::size_t rest = count % block; rest != 0) {
    list.push_back({.count = rest, .resident = value_list(rest, item)});
  }
}

}  // namespace mkfan
