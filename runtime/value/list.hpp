#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "runtime/value/value.hpp"

namespace mkfan {

/// Consecutive items of a chunked list: in memory, or in the run's store under `hash`.
struct chunk {
  std::size_t count = 0;
  std::string hash;
  /// The items, as a plain list, when `hash` is empty. Null when each of them is, as a million branches'
  /// reasonings usually are.
  value resident;

  [[nodiscard]] value resident_items() const { return resident.is_null() ? value_list(count) : resident; }
};

enum class list_role {
  plain,
  results,       ///< Made by a fan-out, so it may have failed rows, and is folded when it is long.
  branch_texts,  ///< Reads as each item formatted: a step's `branches`, without a second copy.
};

/// A list that may be too long for memory. It knows its length and is reached by index.
class chunked_list {
public:
  explicit chunked_list(std::vector<chunk> chunks, list_role role = list_role::plain);

  [[nodiscard]] std::size_t size() const { return starts_.back(); }
  [[nodiscard]] list_role role() const { return role_; }
  [[nodiscard]] const std::vector<chunk>& chunks() const { return chunks_; }
  /// Which chunk holds the item at `index`. @pre `index < size()`
  [[nodiscard]] std::size_t chunk_of(std::size_t index) const;
  /// The index of that chunk's first item.
  [[nodiscard]] std::size_t start_of(std::size_t chunk_number) const { return starts_[chunk_number]; }

  void push_back(chunk last);

private:
  std::vector<chunk> chunks_;
  std::vector<std::size_t> starts_;  ///< One for each chunk, then the size.
  list_role role_;
};

/// Thrown by a `chunk_source` that does not wait. The caller fetches the chunk and tries again.
struct missing_chunk {
  std::string hash;
};

/// Where stored chunks come from. A hash names one content for ever, so reading is pure.
class chunk_source {
public:
  virtual ~chunk_source() = default;
  /// The chunk's items, as a plain list.
  [[nodiscard]] virtual value load(const std::string& hash) = 0;
};

/// For values known to be wholly in memory. It has no chunk, so `load` throws `missing_chunk`.
[[nodiscard]] chunk_source& no_chunks();

/// The length of either form of list; 0 for any other value.
[[nodiscard]] std::size_t list_size(const value& list);
[[nodiscard]] bool is_results(const value& content);
[[nodiscard]] value results_of(std::vector<chunk> chunks);
/// The list in the role of a fan-out's results; any other value as it is.
[[nodiscard]] value as_results(const value& content);
/// Either form of list as chunks.
[[nodiscard]] std::vector<chunk> chunks_of(const value& list);

/// Reads either form of list by index, holding one chunk at a time.
class list_reader {
public:
  list_reader(value list, chunk_source& chunks) : list_{std::move(list)}, chunks_{chunks} {}

  [[nodiscard]] std::size_t size() const { return list_size(list_); }
  /// @pre `index < size()`
  [[nodiscard]] value at(std::size_t index);

private:
  value list_;
  chunk_source& chunks_;
  value held_;
  std::size_t held_start_ = 0;
};

/// `content` with every chunked list inside it read into a plain one.
[[nodiscard]] value materialize(const value& content, chunk_source& chunks);

}  // namespace mkfan
