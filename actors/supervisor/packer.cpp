#include "actors/supervisor/packer.hpp"

#include <algorithm>

#include "wire/journal/seeding.hpp"

namespace mkfan::supervising {
namespace {

/// Of a pack's items. Few models read more.
constexpr std::size_t most_pack_bytes = 1U << 20;

pb::Started& add_row(pb::Packed& change, std::uint64_t index) {
  pb::Started& row = *change.add_rows();
  row.set_index(index);
  row.set_goes_alone(true);
  return row;
}

void add_pack(pb::Packed& change, pb::Pack pack) {
  if (pack.rows_size() > 1) {
    *change.add_packs() = std::move(pack);
  } else if (pack.rows_size() == 1) {
    add_row(change, pack.rows(0));
  }
}

pb::Pack part_of(const pb::Pack& whole, int from, int to) {
  pb::Pack part;
  part.mutable_rows()->Assign(whole.rows().begin() + from, whole.rows().begin() + to);
  part.mutable_items()->Assign(whole.items().begin() + from, whole.items().begin() + to);
  return part;
}

}  // namespace

std::uint64_t packer::block_size() const {
  return std::max(1U, recorder_.head().limits().pack());
}

void packer::gather(task_key row, std::string item) {
  tasks_.set_aside(row);
  blocks_[{row.group, row.index - row.index % block_size()}].emplace(row.index, std::move(item));
}

void packer::flush(bool all) {
  for (auto block = blocks_.begin(); block != blocks_.end();) {
    if (!all && !is_complete(block->first)) {
      ++block;
      continue;
    }
    auto done = blocks_.extract(block++);
    if (done.mapped().size() == block_size()) {
      pack_from(done.key().group, done.mapped());
    } else {
      leftovers_[done.key().group].waiting.merge(done.mapped());
    }
  }
  for (auto each = leftovers_.begin(); each != leftovers_.end();) {
    auto& [group, left] = *each;
    const bool is_last = all || !expects_more(group, left);
    while (left.waiting.size() >= (is_last ? 1 : block_size())) {
      pack_from(group, left.waiting);
    }
    each = is_last ? leftovers_.erase(each) : std::next(each);
  }
}

bool packer::expects_more(std::uint64_t group, leftovers& left) const {
  const open_group* open = recorder_.state().find(group);
  if (open == nullptr) {
    return false;
  }
  for (; (left.awaited = open->next_unfinished(left.awaited)) < open->header().width(); ++left.awaited) {
    if (may_come(*open, left.awaited)) {
      return true;
    }
  }
  return false;
}

bool packer::may_come(const open_group& group, std::uint64_t index) const {
  const pb::Started* past = group.find_started(index);
  return tasks_.is_coming({group.header().id(), index}) && (past == nullptr || may_join_a_pack(*past));
}

bool packer::is_complete(task_key block) const {
  const open_group& group = *recorder_.state().find(block.group);
  for (std::uint64_t index = block.index + block_size(); index-- > block.index;) {
    if (may_come(group, index)) {
      return false;
    }
  }
  return true;
}

void packer::pack_from(std::uint64_t group, rows& waiting) {
  pb::Packed change;
  change.set_group(group);
  pb::Pack open;
  std::size_t bytes = 0;
  for (std::uint64_t count = 0; count < block_size() && !waiting.empty(); ++count) {
    auto row = waiting.extract(waiting.begin());
    tasks_.on_parked({group, row.key()});
    if (bytes + row.mapped().size() > most_pack_bytes) {
      add_pack(change, std::exchange(open, {}));
      bytes = 0;
    }
    bytes += row.mapped().size();
    open.add_rows(row.key());
    open.add_items(std::move(row.mapped()));
  }
  add_pack(change, std::move(open));
  record(std::move(change));
}

void packer::unpack(task_key pack, pb::Unpacking result) {
  const pb::Pack& whole = recorder_.state().find(pack.group)->find_started(pack.index)->pack();
  pb::Packed change;
  change.set_group(pack.group);
  change.set_ended(pack.index);
  if (result.is_halved()) {
    add_pack(change, part_of(whole, 0, whole.rows_size() / 2));
    add_pack(change, part_of(whole, whole.rows_size() / 2, whole.rows_size()));
  } else {
    for (const std::uint64_t index : whole.rows()) {
      pb::Started& row = add_row(change, index);
      if (const auto share = result.mutable_shares()->find(index); share != result.mutable_shares()->end()) {
        *row.add_spares() = std::move(share->second);
      }
    }
  }
  record(std::move(change));
}

void packer::record(pb::Packed change) {
  const std::uint64_t group = change.group();
  const std::uint64_t next_pack = first_pack + recorder_.state().find(group)->header().packs();
  for (int number = 0; number < change.packs_size(); ++number) {
    tasks_.put_back({group, next_pack + number});
  }
  for (const pb::Started& row : change.rows()) {
    tasks_.put_back({group, row.index()});
  }
  recorder_.record([&](pb::Record& out) { *out.mutable_packed() = std::move(change); });
}

}  // namespace mkfan::supervising
