#pragma once

#include <deque>

#include "actors/worker/cut_inquiry.hpp"
#include "actors/worker/pending_call.hpp"
#include "actors/worker/sync_link.hpp"

namespace mkfan::working {

/// Guards a session against a server that cuts prompts. It sends one probe at a time for each model, since
/// that one may answer the rest, and reports each cut, which the journal keeps for all workers.
class cut_guard {
public:
  explicit cut_guard(sync_link& link) : link_{link} {}

  /// Takes in the cuts that the run knows of.
  void learn(const google::protobuf::RepeatedPtrField<pb::Remnant>& remnants);
  /// As `cut_inquiry::vet`.
  [[nodiscard]] call_result vet(const pending_call& call, call_result result);
  /// Whether the reply is known to come from a cut prompt.
  [[nodiscard]] bool is_cut(const pending_call& call, const call_result& reply);

  /// Keeps a probe until its turn.
  void hold(const pending_call& probe);
  /// The probes that an earlier one has answered, and for each model the next of the rest, if it is its turn.
  [[nodiscard]] std::vector<released_call> release(call_table& calls);

private:
  struct watched_model {
    cut_inquiry inquiry;
    std::deque<std::uint64_t> held_probes;  ///< Their jobs.
    std::weak_ptr<void> turn;               ///< Lives as long as the probe that was sent.
    std::size_t cuts_reported = 0;
  };

  [[nodiscard]] watched_model& model_of(const pending_call& call);
  void report_new_cuts();
  void report(const std::string& model, const cut_watch::known_cut& cut);

  sync_link& link_;
  std::map<std::string, watched_model> models_;
};

}  // namespace mkfan::working
