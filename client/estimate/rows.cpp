#include "client/estimate/rows.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "runtime/schedule/cost.hpp"
#include "runtime/value/json.hpp"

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

/// Sorts rows into bands, and tells equal ones by their digests.
class band_sorter {
public:
  band_sorter(const machine_state& state, const run_rules& rules, chunk_source& chunks)
      : reads_{state.reads()}, rules_{rules}, chunks_{chunks} {}

  void add(value item, std::size_t copies) {
    size_band::member row{size_of_parts(reads_, item, rules_, chunks_), next_index_, std::move(item)};
    next_index_ += copies;
    const auto [position, is_new] =
        positions_.try_emplace({band_number(row.size.entries), band_number(row.size.bytes)}, bands_.size());
    if (is_new) {
      bands_.push_back({.smallest = row, .largest = row});
      digests_.emplace_back();
    }
    digests_[position->second].push_back(digest_read(row.item));
    size_band& band = bands_[position->second];
    band.rows += copies;
    band.total_bytes += copies * row.size.bytes;
    if (row.size < band.smallest.size) {
      band.smallest = std::move(row);
    } else if (row.size > band.largest.size) {
      band.largest = std::move(row);
    }
  }

  std::vector<size_band> finish() {
    const bool shows_index =
        std::ranges::any_of(reads_, [](const placeholder* name) { return name->root() == "index"; });
    for (std::size_t band = 0; band < bands_.size(); ++band) {
      std::vector<std::uint64_t>& seen = digests_[band];
      std::sort(seen.begin(), seen.end());
      seen.erase(std::unique(seen.begin(), seen.end()), seen.end());
      bands_[band].distinct_rows = shows_index ? bands_[band].rows : seen.size();
    }
    return std::move(bands_);
  }

private:
  [[nodiscard]] std::uint64_t digest_read(const value& item) const {
    std::uint64_t sum = 0;
    for (const placeholder* name : reads_) {
      sum = name->root() == "item" ? digest(name->below(item), sum) : sum;
    }
    return sum;
  }

  std::vector<const placeholder*> reads_;
  const run_rules& rules_;
  chunk_source& chunks_;
  std::size_t next_index_ = 0;
  std::map<std::pair<long, long>, std::size_t> positions_;
  std::vector<size_band> bands_;
  std::vector<std::vector<std::uint64_t>> digests_;
};

}  // namespace

row_size size_read(const machine_state& state, const value& item, const run_rules& rules,
                   chunk_source& chunks) {
  return size_of_parts(state.reads(), item, rules, chunks);
}

std::vector<size_band> size_bands(const machine_state& state, const value& items, const run_rules& rules,
                                  chunk_source& chunks) {
  band_sorter sorter{state, rules, chunks};
  for (const chunk& part : chunks_of(items)) {
    if (holds_copies(part)) {
      sorter.add(part.resident.items().front(), part.count);
      continue;
    }
    list_reader list{chunked_list{{part}}, chunks};
    for (std::size_t index = 0; index < list.size(); ++index) {
      sorter.add(list.at(index), 1);
    }
  }
  return sorter.finish();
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

bool holds_copies(const chunk& part) {
  const value_list& held = part.resident.items();
  return !held.empty() && std::adjacent_find(held.begin(), held.end(), std::not_equal_to{}) == held.end();
}

bool is_stored(const value& list) {
  return list.if_chunked() != nullptr &&
         std::ranges::any_of(list.if_chunked()->chunks(),
                             [](const chunk& part) { return !part.hash.empty(); });
}

std::uint64_t digest(const value& content, std::uint64_t seed) {
  if (const std::string* text = content.if_string()) {
    return checksum(*text, seed);
  }
  if (const picture* shown = content.if_picture()) {
    return checksum(shown->hash, seed);
  }
  if (!content.is_list() && content.if_map() == nullptr) {
    return checksum(content.if_unreadable() != nullptr ? "" : to_json(content), seed + 1);
  }
  if (const chunked_list* list = content.if_chunked()) {
    for (const chunk& part : list->chunks()) {
      seed = digest(part.resident, checksum(part.hash, seed));
    }
  }
  for (const value& item : content.items()) {
    seed = digest(item, seed);
  }
  for (const auto& [key, member] : content.entries()) {
    seed = digest(member, checksum(key, seed));
  }
  return checksum("end", seed);
}

}  // namespace mkfan
