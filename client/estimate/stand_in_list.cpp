#include "client/estimate/stand_in_list.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "client/estimate/rows.hpp"

namespace mkfan {
namespace {

constexpr std::size_t sampled_rows = 64;

/// Divides `size` rows into at most `parts` runs, and shows each by its middle index and its length.
void for_each_run(std::size_t size, std::size_t parts,
                  const std::function<void(std::size_t, std::size_t)>& visit) {
  parts = std::min(parts, size);
  for (std::size_t part = 0; part < parts; ++part) {
    const std::size_t from = part * size / parts;
    const std::size_t to = (part + 1) * size / parts;
    visit((from + to) / 2, to - from);
  }
}

value zipped(const value_map& lists, chunk_source& chunks) {
  std::size_t size = lists.empty() ? 0 : list_size(lists.begin()->second);
  for (const auto& [name, list] : lists) {
    size = std::min(size, list_size(list));
  }
  std::vector<chunk> rows;
  for_each_run(size, sampled_rows, [&](std::size_t index, std::size_t count) {
    value_map row;
    for (const auto& [name, list] : lists) {
      row.set(name, list_reader{list, chunks}.at(index));
    }
    append_copies(rows, row, count);
  });
  return results_of(std::move(rows));
}

value flattened(list_reader list, const std::string& by, std::size_t assumed_items, chunk_source& chunks) {
  std::vector<chunk> rows;
  for_each_run(list.size(), sampled_rows, [&](std::size_t index, std::size_t count) {
    const value row = list.at(index);
    value inner = row;
    for (const std::string& key : by.empty() ? std::vector<std::string>{} : split(by, '.')) {
      inner = value{inner[key]};
    }
    if (list_size(inner) > 0) {
      append_copies(rows, list_reader{inner, chunks}.at(0), count * list_size(inner));
    } else if (!inner.is_list()) {
      const std::size_t bytes = format_value(row, chunks, 0).text.size() / assumed_items;
      append_copies(rows, std::string(bytes + 1, 'x'), count * assumed_items);
    }
  });
  return results_of(std::move(rows));
}

value grouped(list_reader list, std::size_t keys, bool with_items) {
  std::vector<chunk> groups;
  for_each_run(list.size(), keys, [&](std::size_t index, std::size_t count) {
    std::vector<chunk> members;
    append_copies(members, list.at(index), with_items ? count : 0);
    append_copies(groups,
                  with_items ? value_map{{"key", "x"}, {"items", results_of(std::move(members))}}
                             : value_map{{"key", "x"}, {"count", count}},
                  1);
  });
  return results_of(std::move(groups));
}

}  // namespace

value stand_in_list(const tool_call& call, bound end, chunk_source& chunks) {
  const std::size_t assumed = end == bound::low ? 1 : most_list_items;
  const value& list = call.input["list"];
  if (call.name == "zip") {
    return zipped(call.input.entries(), chunks);
  }
  if (call.name == "filter") {
    return end == bound::low || !list.is_list() ? results_of({}) : as_results(list);
  }
  if (call.name == "flatten") {
    return flattened({list, chunks}, call.input["by"].text(), assumed, chunks);
  }
  return grouped({list, chunks}, assumed, call.name == "group_by");
}

}  // namespace mkfan
