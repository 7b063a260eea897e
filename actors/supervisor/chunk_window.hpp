#pragma once

#include <deque>
#include <set>

#include "actors/supervisor/recorder.hpp"

namespace mkfan::supervising {

/// Reads a stored list by index, holding a few chunks. It asks for the next chunk ahead of time, so that
/// reading in order never waits.
class chunk_window {
public:
  explicit chunk_window(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks);

  [[nodiscard]] bool empty() const { return chunks_.empty(); }
  /// The encoded item, valid until the next call. Null while its chunk is being fetched.
  /// @throws malformed when the list is not as its chunks describe it.
  [[nodiscard]] const std::string* at(std::uint64_t index, recorder& records);
  void fetched(const std::string& hash, std::string_view bytes);

private:
  [[nodiscard]] const pb::Items* load(std::size_t number, recorder& records);
  void keep(std::size_t number, std::string_view bytes);

  std::vector<pb::Chunk> chunks_;
  std::vector<std::uint64_t> ends_;
  std::deque<std::pair<std::size_t, pb::Items>> held_;  ///< By chunk number, oldest first.
  std::set<std::size_t> asked_;
};

}  // namespace mkfan::supervising
