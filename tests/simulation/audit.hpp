#pragma once

#include "tests/simulation/coverage.hpp"
#include "tests/simulation/sim_client.hpp"

namespace mkfan::simulation {

/// Holds one run's journal, the provider's books and the cache against docs/reliability.md.
class audit {
public:
  struct setting {
    bool is_calm = false;    ///< No node is lost, so more is promised.
    bool has_twins = false;  ///< Some rows are equal.
  };

  audit(world& home, const sim_client& client, setting given, coverage& seen)
      : world_{home},
        client_{client},
        is_calm_{given.is_calm},
        has_twins_{given.has_twins},
        seen_{seen},
        whole_{.id = client.run()} {}

  /// The sum of every record, up to the last `follow`.
  [[nodiscard]] const run_state& state() const { return whole_.state; }

  /// Whether a takeover would start from a snapshot that a running supervisor took.
  [[nodiscard]] bool has_live_snapshot() const { return has_live_snapshot_; }

  /// Call after each event.
  void follow();
  /// Call whenever the run has ended.
  void check_books() const;
  /// Call once, at the very end.
  void close() const;

private:
  void read(const pb::Entry& entry);
  void read(const pb::Record& record);
  [[nodiscard]] std::int64_t unforeseeable() const;

  world& world_;
  const sim_client& client_;
  bool is_calm_;
  bool has_twins_;
  coverage& seen_;
  stored_run whole_;
  std::set<task_key> finished_;
  std::set<std::uint64_t> stored_replies_;  ///< Checksums of their texts.
  bool has_live_snapshot_ = false;
  bool is_rewound_ = false;
  bool knows_excess_ = false;
  std::int64_t blind_permits_ = 0;  ///< Granted before the journal had any bill.
  int forced_ = 0;
};

}  // namespace mkfan::simulation
