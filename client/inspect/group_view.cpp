#include "client/inspect/group_view.hpp"

#include "wire/journal/tally.hpp"

namespace mkfan {

const std::string& group_view::column::at(const pb::Payload& payload, std::uint64_t offset,
                                          content_reader& content) {
  static const std::string nothing;
  if (payload.hash().empty() && payload.content().empty()) {
    return nothing;
  }
  if (loaded_ != &payload) {
    parse_into(items_, content.load_bytes(payload));
    loaded_ = &payload;
  }
  if (offset >= static_cast<std::uint64_t>(items_.items_size())) {
    throw malformed{"a chunk does not have the items that it counts"};
  }
  return items_.items(static_cast<int>(offset));
}

const std::string& group_view::chunked_column::at(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks,
                                                  std::uint64_t index, content_reader& content) {
  if (index < start_) {
    number_ = 0;
    start_ = 0;
  }
  for (; number_ < chunks.size() && index >= start_ + chunks[number_].count(); ++number_) {
    start_ += chunks[number_].count();
  }
  if (number_ == chunks.size()) {
    throw malformed{"a group is wider than its list"};
  }
  return chunk_.at(chunks[number_].items(), index - start_, content);
}

group_view::group_view(pb::Group closed, content_reader& content)
    : closed_{std::make_shared<const pb::Group>(std::move(closed))}, content_{&content} {}

group_view::group_view(const open_group& open, content_reader& content) : open_{&open}, content_{&content} {}

std::optional<pb::Row> group_view::row(std::uint64_t index) {
  if (const pb::Page* page = find_page(header(), index)) {
    auto found = parse<pb::Row>(rows_.at(page->rows(), index - page->start(), *content_));
    found.set_index(index);
    return found;
  }
  if (open_ == nullptr) {
    return std::nullopt;
  }
  if (const auto found = open_->unsealed().find(index); found != open_->unsealed().end()) {
    return found->second;
  }
  if (const pb::Shelf* shelf = open_->find_shelf(index)) {
    return parse<pb::Row>(shelved_.at(shelf->rows(), index - shelf->start(), *content_));
  }
  if (!header().seed_items().empty()) {
    return std::nullopt;  // Such seeds hold no row, and aligning them reads two lists.
  }
  const std::optional<pb::Seed> seed = unsown_seed(index);
  return seed && seed->has_kept() ? std::optional{seed->kept()} : std::nullopt;
}

std::optional<pb::Row> group_view::row_with_result(std::uint64_t index) {
  std::optional<pb::Row> found = row(index);
  if (const pb::Page* page = found ? find_page(header(), index) : nullptr) {
    found->mutable_outcome()->set_result(results_.at(page->results(), index - page->start(), *content_));
  }
  return found;
}

std::optional<pb::Row> group_view::whole_row(std::uint64_t index) {
  std::optional<pb::Row> found = row_with_result(index);
  if (const pb::Page* page = found ? find_page(header(), index) : nullptr) {
    const std::uint64_t offset = index - page->start();
    found->mutable_outcome()->set_trace(traces_.at(page->traces(), offset, *content_));
    found->mutable_outcome()->set_reasoning(reasonings_.at(page->reasonings(), offset, *content_));
  }
  return found;
}

std::optional<pb::Started> group_view::started(std::uint64_t index) {
  if (open_ == nullptr) {
    return std::nullopt;
  }
  if (const pb::Started* found = open_->find_started(index)) {
    return *found;
  }
  const std::optional<pb::Seed> seed = unsown_seed(index);
  return seed && seed->has_redo() ? std::optional{seed->redo()} : std::nullopt;
}

value group_view::item(std::uint64_t index) {
  return header().items().empty() ? value{} : decode_value(items_.at(header().items(), index, *content_));
}

std::optional<pb::Row> group_view::next_troubled(std::uint64_t index) {
  while (index < header().width()) {
    if (const pb::Page* page = find_page(header(), index); page != nullptr && page->failures() == 0) {
      index = page->start() + page->count();
      continue;
    }
    std::optional<pb::Row> found = row(index++);
    if (found && (found->below().failures() > 0 || is_failure(header(), found->outcome()))) {
      return found;
    }
  }
  return std::nullopt;
}

void group_view::for_each_troubled(const std::function<void(const pb::Row&)>& visit) {
  for (std::optional<pb::Row> found = next_troubled(0); found; found = next_troubled(found->index() + 1)) {
    visit(*found);
  }
}

std::optional<pb::Seed> group_view::unsown_seed(std::uint64_t index) {
  if (index < open_->startable() || index >= header().width()) {
    return std::nullopt;
  }
  if (!alignment_) {
    seed_alignment aligned{header()};
    static_cast<void>(aligned.compare(
        [&](std::uint64_t each) { return &seed_items_.at(header().seed_items(), each, *content_); },
        [&](std::uint64_t each) { return &items_.at(header().items(), each, *content_); }));
    alignment_ = std::move(aligned);
  }
  const std::optional<std::uint64_t> source = alignment_->seed_of(index);
  return source ? std::optional{parse<pb::Seed>(seeds_.at(header().seeds(), *source, *content_))}
                : std::nullopt;
}

}  // namespace mkfan
