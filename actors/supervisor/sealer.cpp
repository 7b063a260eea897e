#include "actors/supervisor/sealer.hpp"

#include <algorithm>

#include "wire/journal/tally.hpp"

namespace mkfan::supervising {
namespace {

/// Many stragglers can keep every span short. Past this, short ones are sealed too.
constexpr std::size_t most_unsealed_bytes = 32U << 20;
/// Every snapshot repeats a group's list of pages, so in a long list little stays inline.
constexpr std::size_t inline_bytes_among_pages = 256;

class column {
public:
  void add(const std::string& item) {
    has_content_ = has_content_ || !item.empty();
    items_.add_items(item);
  }

  [[nodiscard]] pb::Payload store(std::size_t inline_limit, blob_set& blobs) const {
    return has_content_ ? make_payload(items_.SerializeAsString(), inline_limit, blobs) : pb::Payload{};
  }

private:
  pb::Items items_;
  bool has_content_ = false;
};

/// Seals one page from the start of a span.
void seal_page(recorder& records, const open_group& group, std::uint64_t start) {
  const std::uint64_t end = std::min<std::uint64_t>(group.spans().at(start).end, start + chunk_items);
  pb::Page page;
  page.set_start(start);
  column results;
  column traces;
  column reasonings;
  column rows;
  pb::Row rest;
  std::size_t bytes = 0;
  for (auto at = group.unsealed().find(start); start + page.count() < end && bytes < chunk_bytes; ++at) {
    const pb::Row& row = at->second;
    const bool failed = row.outcome().status() != pb::DONE && works_on_rows(group.header());
    bytes += weight_of(row);
    page.set_count(page.count() + 1);
    page.set_failed(page.failed() + (failed ? 1 : 0));
    page.set_failures(page.failures() + row.below().failures() +
                      (is_failure(group.header(), row.outcome()) ? 1 : 0));
    results.add(row.outcome().result());
    traces.add(row.outcome().trace());
    reasonings.add(row.outcome().reasoning());
    rest = row;
    rest.clear_index();
    rest.mutable_outcome()->clear_result();
    rest.mutable_outcome()->clear_trace();
    rest.mutable_outcome()->clear_reasoning();
    rows.add(rest.SerializeAsString());
  }
  const std::size_t limit = page.count() == group.header().width() ? inline_bytes : inline_bytes_among_pages;
  *page.mutable_results() = results.store(limit, records.blobs());
  *page.mutable_traces() = traces.store(limit, records.blobs());
  *page.mutable_reasonings() = reasonings.store(limit, records.blobs());
  *page.mutable_rows() = rows.store(limit, records.blobs());
  records.record([&](pb::Record& out) {
    out.mutable_sealed()->set_group(group.header().id());
    *out.mutable_sealed()->mutable_page() = std::move(page);
  });
}

bool is_ripe(const open_group& group, std::uint64_t start, const open_group::span& span) {
  return span.end - start >= chunk_items || span.bytes >= chunk_bytes ||
         ((span.end == group.header().width() || group.is_sealed(span.end)) &&
          (start == 0 || group.is_sealed(start - 1)));
}

/// Returns where the span ends.
std::uint64_t seal_span(recorder& records, const open_group& group, std::uint64_t start) {
  const std::uint64_t end = group.spans().at(start).end;
  for (auto rest = group.spans().find(start);
       rest != group.spans().end() && rest->first < end && is_ripe(group, rest->first, rest->second);
       rest = group.spans().lower_bound(start)) {
    seal_page(records, group, rest->first);
  }
  return end;
}

void bound_memory(recorder& records, const open_group& group) {
  if (group.unsealed_bytes() <= most_unsealed_bytes) {
    return;
  }
  // Parked rows can leave a great many spans, so one look at them frees a good part of the room.
  std::vector<std::pair<std::size_t, std::uint64_t>> by_size;
  for (const auto& [start, span] : group.spans()) {
    by_size.emplace_back(span.bytes, start);
  }
  std::ranges::sort(by_size, [](const auto& a, const auto& b) {
    return std::pair{b.first, a.second} < std::pair{a.first, b.second};
  });
  for (const auto& [bytes, start] : by_size) {
    if (group.unsealed_bytes() > most_unsealed_bytes / 8 * 7) {
      seal_page(records, group, start);
    }
  }
}

}  // namespace

void seal_around(recorder& records, const open_group& group, std::uint64_t index) {
  seal_span(records, group, std::prev(group.spans().upper_bound(index))->first);
  bound_memory(records, group);
}

void seal_all(recorder& records, const open_group& group) {
  for (auto span = group.spans().begin(); span != group.spans().end();) {
    span = group.spans().lower_bound(seal_span(records, group, span->first));
  }
  bound_memory(records, group);
}

}  // namespace mkfan::supervising
