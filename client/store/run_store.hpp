#pragma once

#include "client/inspect/run_reader.hpp"
#include "wire/local/run_lock.hpp"
#include "wire/proto/messages.pb.h"

namespace mkfan {

/// The runs of one local store or one cluster, as a client sees them. Copies share the connection.
class run_store {
public:
  /// `local_folder` is empty for a cluster.
  run_store(port_set ports, std::string local_folder);

  [[nodiscard]] const port_set& ports() const { return ports_; }
  [[nodiscard]] bool is_cluster() const { return local_folder_.empty(); }

  /// The same store, for another front end.
  [[nodiscard]] run_store worded_by(const advice_wording& word) const {
    run_store other = *this;
    other.ports_.word = word;
    return other;
  }

  [[nodiscard]] std::vector<std::string> ids() const;
  [[nodiscard]] std::optional<run_reader> find(const std::string& run) const;
  /// @throws input_error when there is no such run.
  [[nodiscard]] run_reader open(const std::string& run) const;
  /// Whether the run goes on by itself. It may refresh the reader: ask before reading.
  [[nodiscard]] bool is_live(run_reader& reader) const;

  /// Whether some process would carry the run on. A cluster always would.
  [[nodiscard]] bool has_driver(const std::string& run) const;

  /// Alone, the lock that makes this process the run's only driver; in a cluster, nothing.
  /// @throws input_error when another process has it, and keeps it for longer than `patience`.
  [[nodiscard]] std::optional<run_lock> lock(const std::string& run,
                                             std::chrono::seconds patience = {}) const;
  /// Appends one entry for a run that has no owner, and applies it. False if someone else appended first.
  [[nodiscard]] bool append(stored_run& run, std::vector<pb::Record> records) const;
  /// Tells the cluster that the run needs an owner.
  void announce(const std::string& run) const;

  /// Leaves the control request for a live run's owner, or else records it at once. A cancel or a tune is
  /// followed for a moment, since the run may end before its owner has read it.
  void steer(const std::string& run, const pb::Control& control) const;
  /// @throws input_error for a live run.
  void remove(const std::string& run) const;
  /// Removes even a live run, whose owner stops at its next write. It needs no free space.
  void discard(const std::string& run) const;

  /// The nodes that answer a roll call, by name. It takes a moment.
  [[nodiscard]] std::vector<pb::Presence> workers() const;
  [[nodiscard]] class roster& enrolled() const { return *roster_; }

private:
  void see_through(run_reader& reader, const std::string& key) const;
  void wake_nodes(bool roll_call) const;

  port_set ports_;
  std::string local_folder_;
  std::shared_ptr<class roster> roster_;
};

/// A control request to end a run early.
[[nodiscard]] pb::Control stop_request(pb::RunStatus status, const std::string& error);

}  // namespace mkfan
