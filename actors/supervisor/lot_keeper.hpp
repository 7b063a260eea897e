#pragma once

#include <functional>
#include <map>

#include "actors/supervisor/dispatcher.hpp"

namespace mkfan::supervising {

/// Moves tasks that wait for a batch or a person out of memory into lots, and back. It holds one lot's
/// content at a time.
class lot_keeper {
public:
  lot_keeper(recorder& records, dispatcher& tasks) : recorder_{records}, tasks_{tasks} {}

  /// @pre The task has been withdrawn.
  void gather(task_key task, pb::Parking parking);
  /// Parks what has gathered, though it fills no lot.
  void flush();
  void flush_questions();
  void fetched(const std::string& hash, std::string_view bytes);

  /// Wakes a lot that is ready, or with `all`, any that waits for a batch and has none. False if there is
  /// none.
  bool wake_next(bool all);
  /// Null while it is being fetched.
  [[nodiscard]] const pb::LotContent* content_of(const pb::Lot& lot);
  /// Makes a lot of its first `count` tasks, and gives that. With `goes_live`, they are woken, for no batch.
  /// @pre Its content is at hand.
  const pb::Lot& split(const pb::Lot& lot, int count, bool goes_live);

private:
  struct gathering {
    pb::BatchTarget target;
    pb::LotContent content;
    std::size_t bytes = 0;
  };

  void park(gathering& full);
  [[nodiscard]] pb::Lot store(pb::LotContent content, std::uint64_t id, const pb::BatchTarget& target);
  [[nodiscard]] const batch_state& state() const { return recorder_.state().batching(); }

  recorder& recorder_;
  dispatcher& tasks_;
  std::map<std::pair<std::string, std::string>, gathering> gathering_;  ///< By provider and model.
  gathering questions_;
  std::string wanted_;  ///< The hash of the content that is held or on its way.
  std::optional<pb::LotContent> content_;
};

}  // namespace mkfan::supervising
