#include "wire/journal/lot.hpp"

#include <algorithm>

#include "wire/journal/index_set.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {

pb::Lot make_lot(const pb::LotContent& content, blob_set& blobs) {
  pb::Lot lot;
  std::map<std::uint64_t, index_set> by_group;
  for (const pb::ParkedTask& task : content.tasks()) {
    index_set& indexes = by_group[task.group()];
    indexes.insert(task.past().index());
    for (const std::uint64_t row : task.past().pack().rows()) {
      indexes.insert(row);
    }
    for (const pb::Answer& answer : task.past().history().answers()) {
      add_answer(*lot.mutable_tally(), answer);
    }
    add_quote(*lot.mutable_quote(), task.quote());
    lot.set_asks(task.has_question());
  }
  for (const auto& [group, indexes] : by_group) {
    for (const auto& [first, end] : indexes.runs()) {
      lot.add_ranges(group);
      lot.add_ranges(first);
      lot.add_ranges(end - first);
    }
  }
  lot.set_hash(make_payload(content.SerializeAsString(), 0, blobs).hash());
  return lot;
}

std::vector<task_range> ranges_of(const pb::Lot& lot) {
  if (lot.ranges_size() % 3 != 0) {
    throw malformed{"a lot's ranges are cut short"};
  }
  std::vector<task_range> ranges;
  for (int at = 0; at < lot.ranges_size(); at += 3) {
    ranges.push_back({lot.ranges(at), lot.ranges(at + 1), lot.ranges(at + 2)});
    if (ranges.back().first + ranges.back().count <= ranges.back().first) {
      throw malformed{"a lot has a range of no tasks"};
    }
  }
  return ranges;
}

bool holds(const pb::Lot& lot, task_key task) {
  return std::ranges::any_of(ranges_of(lot), [&](const task_range& each) {
    return each.group == task.group && task.index - each.first < each.count;
  });
}

bool is_blank(const pb::Started& past) {
  pb::Started blank;
  blank.set_index(past.index());
  return past.ByteSizeLong() == blank.ByteSizeLong();
}

void add_quote(pb::Quote& sum, const pb::Quote& more) {
  sum.set_calls(sum.calls() + more.calls());
  sum.set_bytes(sum.bytes() + more.bytes());
  sum.set_input_tokens(sum.input_tokens() + more.input_tokens());
  sum.set_output_tokens(sum.output_tokens() + more.output_tokens());
  sum.set_input_nano_usd(sum.input_nano_usd() + more.input_nano_usd());
  sum.set_output_nano_usd(sum.output_nano_usd() + more.output_nano_usd());
  sum.set_likely_input_tokens(sum.likely_input_tokens() + more.likely_input_tokens());
}

cost cost_of(const pb::Quote& quote) {
  return {quote.input_tokens() + quote.output_tokens(), quote.input_nano_usd() + quote.output_nano_usd()};
}

}  // namespace mkfan
