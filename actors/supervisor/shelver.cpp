#include "actors/supervisor/shelver.hpp"

#include <algorithm>

#include "actors/supervisor/sealer.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan::supervising {
namespace {

/// A shelf comes back in one record. Heavier rows are left to the sealer.
constexpr std::size_t most_shelf_bytes = 4U << 20;

/// Whether nothing will happen in the stretch until a person answers.
bool is_settled(const open_group& group, std::uint64_t start) {
  for (std::uint64_t end = std::min(start + shelf_width, group.header().width()); end > start; --end) {
    if (group.is_unfinished(end - 1) && !group.is_asking(end - 1)) {
      return false;
    }
  }
  return true;
}

}  // namespace

const open_group* shelver::work() {
  const run_state& run = recorder_.state();
  for (auto next = run.groups().upper_bound(last_seen_); next != run.groups().end(); ++next) {
    last_seen_ = next->first;
    if (next->second.header().width() > 2 * shelf_width) {
      wide_groups_.insert(next->first);
    }
  }
  std::erase_if(wide_groups_, [&](std::uint64_t id) { return run.find(id) == nullptr; });
  const open_group* refilled = take_back();
  for (const std::uint64_t id : wide_groups_) {
    tidy(*run.find(id));
  }
  return refilled;
}

void shelver::tidy(const open_group& group) {
  const bool has_questions = !group.asking().runs().empty();
  if (!has_questions && group.shelves().empty()) {
    return;
  }
  for (auto row = group.unsealed().begin(); row != group.unsealed().end();) {
    const std::uint64_t start = row->first - row->first % shelf_width;
    if (const auto shelf = group.shelves().find(start); shelf != group.shelves().end()) {
      if (!wanted_ && is_settled(group, start)) {
        ask_back(group, shelf->second);
      }
    } else if (has_questions && is_settled(group, start)) {
      fill(group, start);
    }
    row = group.unsealed().lower_bound(start + shelf_width);
  }
  if (!wanted_ && !group.shelves().empty() && group.finished_count() == group.header().width()) {
    ask_back(group, group.shelves().begin()->second);
  }
}

void shelver::fill(const open_group& group, std::uint64_t start) {
  const auto first = group.unsealed().lower_bound(start);
  const auto end = group.unsealed().lower_bound(start + shelf_width);
  std::size_t bytes = 0;
  std::for_each(first, end, [&](const auto& each) { bytes += weight_of(each.second); });
  if (bytes > most_shelf_bytes) {
    return;
  }
  pb::Shelf shelf;
  shelf.set_start(start);
  std::vector<unsigned char> bits(shelf_width / 8);
  pb::Items rows;
  for (auto next = first; next != end; ++next) {
    const auto& [index, row] = *next;
    const std::uint64_t offset = index - start;
    bits[offset / 8] |= 1U << offset % 8;
    while (static_cast<std::uint64_t>(rows.items_size()) < offset) {
      rows.add_items();
    }
    rows.add_items(row.SerializeAsString());
    shelf.set_failed(shelf.failed() + (row.outcome().status() != pb::DONE ? 1 : 0));
    shelf.set_failures(shelf.failures() + row.below().failures() +
                       (is_failure(group.header(), row.outcome()) ? 1 : 0));
  }
  shelf.mutable_has_row()->assign(bits.begin(), bits.end());
  *shelf.mutable_rows() = make_payload(rows.SerializeAsString(), 0, recorder_.blobs());
  recorder_.record([&](pb::Record& out) {
    out.mutable_shelved()->set_group(group.header().id());
    *out.mutable_shelved()->mutable_shelf() = std::move(shelf);
  });
}

void shelver::ask_back(const open_group& group, const pb::Shelf& shelf) {
  wanted_ = wanted_shelf{{group.header().id(), shelf.start()}, shelf.rows().hash()};
  recorder_.then(fetch{shelf.rows().hash()});
}

void shelver::fetched(const std::string& hash, std::string_view bytes) {
  if (wanted_ && wanted_->hash == hash) {
    wanted_->rows = parse<pb::Items>(bytes);
  }
}

const open_group* shelver::take_back() {
  if (!wanted_ || !wanted_->rows) {
    return nullptr;
  }
  const open_group* group = recorder_.state().find(wanted_->start.group);
  pb::Shelved change;
  change.set_group(wanted_->start.group);
  change.mutable_shelf()->set_start(wanted_->start.index);
  for (const std::string& row : wanted_->rows->items()) {
    if (!row.empty()) {
      *change.add_rows() = parse<pb::Row>(row);
    }
  }
  wanted_.reset();
  recorder_.record([&](pb::Record& out) { *out.mutable_shelved() = std::move(change); });
  seal_all(recorder_, *group);
  return group;
}

}  // namespace mkfan::supervising
