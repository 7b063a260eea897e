#pragma once

#include "actors/node/arrival.hpp"
#include "actors/node/flush_timer.hpp"
#include "actors/node/node_context.hpp"
#include "actors/supervisor/supervisor.hpp"

namespace mkfan {

struct entry_appended {
  bool won = false;  ///< False when the position was taken.
};
struct append_failed {
  std::string what;
};
struct blob_fetched {
  std::string hash;
  std::string bytes;
};
struct offer_overheard {
  pb::Envelope message;
};
struct apply_control {
  pb::Control control;
  std::string key;  ///< Its place in the run's inbox, if it has one.
};
struct hand_over_run {};

/// The shell around one run's `supervising::supervisor`. It ends normally once the run has ended or is handed
/// over, and otherwise with an `exit_cause`. Its state is then ahead of the journal, and goes with it.
using supervisor_actor = caf::typed_actor<
    // From itself.
    caf::reacts_to<flush_due>,
    // From the transport: Syncs, and its own echo.
    caf::reacts_to<arrival>,
    // From an I/O thread: the outcome of the one append in flight.
    caf::reacts_to<entry_appended>,
    // From an I/O thread: the store refuses that append.
    caf::reacts_to<append_failed>,
    // From an I/O thread: a blob that it asked for.
    caf::reacts_to<blob_fetched>,
    // From the node: an Offer for this run, which may be a successor's.
    caf::reacts_to<offer_overheard>,
    // From the node: pause, cancel or tune the run.
    caf::reacts_to<apply_control>,
    // From the node: free the run for another node, and end.
    caf::reacts_to<hand_over_run>>;

class supervisor_state {
public:
  using actor = supervisor_actor;

  /// Consumes `*run`.
  supervisor_state(actor::pointer self, node_context& context, const std::shared_ptr<stored_run>& run,
                   const supervising::claim& by);

  [[nodiscard]] actor::behavior_type make_behavior();

private:
  void handle(flush_due message);
  void handle(const arrival& message);
  void handle(entry_appended message);
  void handle(const append_failed& message);
  void handle(const blob_fetched& message);
  void handle(const apply_control& message);
  void handle(hand_over_run message);
  void receive(pb::Envelope message);

  void flush();
  void perform(supervising::publish& effect);
  void perform(supervising::append& effect);
  void perform(supervising::fetch& effect);
  void perform(supervising::erase_key& effect);
  void perform(supervising::notice& effect);
  void perform(supervising::retire& effect);

  actor::pointer self_;
  node_context& context_;
  std::string run_;
  supervising::supervisor supervisor_;
  flush_timer flushes_;
  transport::subscription subscription_;
};

}  // namespace mkfan

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::append_failed)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::apply_control)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::blob_fetched)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::entry_appended)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::hand_over_run)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(mkfan::offer_overheard)
