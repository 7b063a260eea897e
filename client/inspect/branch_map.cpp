#include "client/inspect/branch_map.hpp"

#include <algorithm>

#include "wire/journal/questions.hpp"

namespace mkfan {
namespace {

/// The journal has no word of a branch before its first reply, only a count of all that run. Branches are
/// handed out in index order, so while one fan-out is open, they are its first unfinished ones.
std::vector<std::uint64_t> running_in(const open_group& group, const run_state& state) {
  const bool is_alone = std::all_of(state.groups().begin(), state.groups().end(), [&](const auto& each) {
    return &each.second == &group || each.second.header().width() == 1;
  });
  const std::uint64_t count = is_alone ? state.head().live_status().running() : 0;
  std::vector<std::uint64_t> running;
  for (std::uint64_t index = group.next_unfinished(0);
       index < group.header().width() && running.size() < count; index = group.next_unfinished(index + 1)) {
    if (!group.is_asking(index)) {
      running.push_back(index);
    }
  }
  return running;
}

}  // namespace

void branch_mapper::spans::add(status next, std::uint64_t count) {
  end += count;
  if (!list.empty() && list.back().first == next) {
    list.back().second += count;
  } else if (count > 0) {
    list.emplace_back(next, count);
  }
}

branch_mapper::status branch_mapper::status_of(const pb::Row& row) {
  return row.outcome().status() != pb::DONE ? status::failed
         : row.below().failures() > 0       ? status::failed_below
                                            : status::ok;
}

void branch_mapper::add_page(spans& out, group_view& group, const pb::Page& page) {
  if (page.failed() == page.count() || (page.failed() == 0 && page.failures() == 0)) {
    out.add(page.failed() == 0 ? status::ok : status::failed, page.count());
    return;
  }
  spans small;  // A small page is held in its group, and has no hash.
  spans& known = page.rows().hash().empty() ? small : by_page_hash_[page.rows().hash()];
  while (known.end < page.count()) {
    known.add(status_of(group.row(page.start() + known.end).value()), 1);
  }
  for (const auto& [each, count] : known.list) {
    out.add(each, count);
  }
}

void branch_mapper::add_out_of_memory(spans& out, group_view& group, std::uint64_t end) {
  const open_group* open = group.open();
  if (open == nullptr || (open->asking().runs().empty() && open->shelves().empty())) {
    out.add(status::pending, end - out.end);
    return;
  }
  while (out.end < end) {
    if (const pb::Shelf* shelf = open->find_shelf(out.end)) {
      out.add(shelf->failed() + shelf->failures() == 0 ? status::ok : status_of(group.row(out.end).value()),
              1);
    } else {
      out.add(open->is_asking(out.end) ? status::waiting : status::pending, 1);
    }
  }
}

value_map branch_mapper::document(run_reader& reader, const std::string& path, bool live) {
  group_view group = reader.locate(path + "/0").first;
  std::map<std::uint64_t, status> unsealed;
  if (const open_group* open = group.open()) {
    for (const auto& [index, task] : open->started()) {
      if (!is_pack(index)) {
        unsealed.emplace(index, is_waiting(reader.state(), *open, index) ? status::waiting : status::started);
      }
    }
    if (live) {
      for (const std::uint64_t index : running_in(*open, reader.state())) {
        unsealed.emplace(index, status::started);
      }
    }
    for (const auto& [index, row] : open->unsealed()) {
      unsealed.insert_or_assign(index, status_of(row));
    }
  }
  spans all;
  auto next = unsealed.begin();
  const auto fill_up_to = [&](std::uint64_t end) {
    for (; next != unsealed.end() && next->first < end; ++next) {
      add_out_of_memory(all, group, next->first);
      all.add(next->second, 1);
    }
    add_out_of_memory(all, group, end);
  };
  for (const pb::Page& page : group.header().pages()) {
    fill_up_to(page.start());
    add_page(all, group, page);
  }
  fill_up_to(group.header().width());

  value_list numbers;
  for (const auto& [each, count] : all.list) {
    numbers.insert(numbers.end(), {static_cast<int>(each), count});
  }
  return {{"path", path}, {"total", all.end}, {"spans", std::move(numbers)}};
}

}  // namespace mkfan
