#pragma once

#include <map>

#include "wire/journal/excess.hpp"

namespace mkfan {

[[nodiscard]] cost cost_of(const pb::Usage& usage);
[[nodiscard]] cost cost_of(const pb::Permit& permit);

/// What a run has been billed, and what it may yet be billed for the calls in flight.
class ledger {
public:
  struct account {
    pb::Session session;                    ///< Without its permits,
    std::map<std::uint64_t, cost> permits;  ///< which are here.
  };

  void apply(pb::Accounted change);
  /// Takes the sessions of one node, or with no node all sessions, for lost.
  void lose(const std::string& node = {});
  void reserve_for_batches(cost worst) { for_batches_ = worst; }
  void save(pb::Snapshot& out) const;

  [[nodiscard]] const std::map<std::uint64_t, account>& accounts() const { return accounts_; }
  [[nodiscard]] const account* find(std::uint64_t session) const;
  [[nodiscard]] const pb::Usage& billed() const { return billed_; }
  /// What probes have found, with `missed` summed over the sessions.
  [[nodiscard]] const google::protobuf::RepeatedPtrField<pb::Remnant>& remnants() const { return remnants_; }
  [[nodiscard]] const excess_list& excesses() const { return excesses_; }
  /// What counts against a cap: all that is billed, unconfirmed or reserved.
  [[nodiscard]] cost committed() const { return cost_of(billed_) + reserved_ + for_batches_; }
  /// Reserved for calls whose bill will never be known.
  [[nodiscard]] cost unconfirmed() const;
  /// Permits whose holders can still settle them.
  [[nodiscard]] std::size_t live_permits() const;
  [[nodiscard]] bool has_live_session() const;

private:
  void add_remnant(const pb::Remnant& found);

  std::map<std::uint64_t, account> accounts_;
  pb::Usage billed_;
  cost reserved_;
  cost for_batches_;
  google::protobuf::RepeatedPtrField<pb::Remnant> remnants_;
  excess_list excesses_;
};

}  // namespace mkfan
