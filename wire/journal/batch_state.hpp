#pragma once

#include <map>
#include <optional>

#include "base/time.hpp"
#include "wire/journal/lot.hpp"

namespace mkfan {

/// The session under which the ledger has the bills of all batches.
inline constexpr std::uint64_t batch_account = 1;

/// A run's lots, and the batches that have their calls. A lot with no batch waits for one, unless it is
/// ready or waits for people.
class batch_state {
public:
  batch_state() = default;
  explicit batch_state(pb::Snapshot& saved);
  void save(pb::Snapshot& out) const;

  /// By id, which is the order of their lines in a batch.
  [[nodiscard]] const std::map<std::uint64_t, pb::Lot>& lots() const { return lots_; }
  [[nodiscard]] std::uint64_t last_lot() const { return last_lot_; }
  /// By token.
  [[nodiscard]] const std::map<std::uint64_t, pb::Batch>& batches() const { return batches_; }
  [[nodiscard]] std::optional<std::int64_t> queue_limit(const std::string& model) const;
  /// The worst case of the batches that have not been billed.
  [[nodiscard]] cost reserved() const;
  /// Whether a provider may be working on a batch, or holding replies that the run lacks.
  [[nodiscard]] bool has_open_batch() const;

  /// Whether some lot waits for people; and whether one does not.
  [[nodiscard]] bool has_questions() const;
  [[nodiscard]] bool has_calls() const;

  void add(pb::Lot lot);
  /// @throws malformed when there is no such lot.
  pb::Lot take(std::uint64_t lot);
  void apply(pb::Batched change);
  /// The config may have changed, so all that is not at a provider yet is worded and quoted again.
  void resume(bool writes_off_lost);
  void rewind() { lots_.clear(); }

private:
  void release_lots(std::uint64_t token);

  std::map<std::uint64_t, pb::Lot> lots_;
  std::map<std::uint64_t, pb::Batch> batches_;
  std::map<std::string, std::int64_t> queue_limits_;  ///< By model.
  std::uint64_t last_lot_ = 0;
};

/// Whether it may be at the provider, and has not been collected.
[[nodiscard]] bool is_open(const pb::Batch& batch);
[[nodiscard]] std::string token_text(const pb::Batch& batch);
/// When open batches are cancelled and calls go live; `never` with no deadline.
[[nodiscard]] instant end_of_batches(const pb::Limits& limits);
[[nodiscard]] bool is_batching(const pb::Limits& limits, instant now);

}  // namespace mkfan
