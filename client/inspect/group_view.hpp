#pragma once

#include "wire/codec/content.hpp"
#include "wire/journal/open_group.hpp"
#include "wire/journal/seed_alignment.hpp"

namespace mkfan {

/// The tasks of one group, open or closed, wherever each is kept: in a page, on a shelf, in the run's state,
/// or in the seeds of a retry. Reading in index order loads each page once. An open group's state must
/// outlive it.
class group_view {
public:
  group_view(pb::Group closed, content_reader& content);
  group_view(const open_group& open, content_reader& content);

  [[nodiscard]] const pb::Group& header() const { return open_ != nullptr ? open_->header() : *closed_; }
  [[nodiscard]] bool is_open() const { return open_ != nullptr; }
  /// Null when the group is closed.
  [[nodiscard]] const open_group* open() const { return open_; }

  /// Nothing for an unfinished task. Its outcome has no result, trace or reasoning: those cost more to read.
  [[nodiscard]] std::optional<pb::Row> row(std::uint64_t index);
  /// The same with the result.
  [[nodiscard]] std::optional<pb::Row> row_with_result(std::uint64_t index);
  /// The same with everything.
  [[nodiscard]] std::optional<pb::Row> whole_row(std::uint64_t index);
  /// The past of an unfinished task that is not parked, if it has one.
  [[nodiscard]] std::optional<pb::Started> started(std::uint64_t index);
  [[nodiscard]] value item(std::uint64_t index);

  /// The first finished task from `index` on that failed or has a failed branch below it. It reads no page
  /// that has none.
  [[nodiscard]] std::optional<pb::Row> next_troubled(std::uint64_t index);
  /// Visits each of them in order.
  void for_each_troubled(const std::function<void(const pb::Row&)>& visit);

private:
  /// The encoded items of the payload that was read last.
  class column {
  public:
    [[nodiscard]] const std::string& at(const pb::Payload& payload, std::uint64_t offset,
                                        content_reader& content);

  private:
    const pb::Payload* loaded_ = nullptr;
    pb::Items items_;
  };
  /// A list in chunks.
  class chunked_column {
  public:
    [[nodiscard]] const std::string& at(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks,
                                        std::uint64_t index, content_reader& content);

  private:
    column chunk_;
    int number_ = 0;
    std::uint64_t start_ = 0;
  };

  [[nodiscard]] std::optional<pb::Seed> unsown_seed(std::uint64_t index);

  std::shared_ptr<const pb::Group> closed_;
  const open_group* open_ = nullptr;
  content_reader* content_;
  column rows_;
  column shelved_;
  column results_;
  column traces_;
  column reasonings_;
  chunked_column items_;
  chunked_column seeds_;
  chunked_column seed_items_;
  std::optional<seed_alignment> alignment_;
};

}  // namespace mkfan
