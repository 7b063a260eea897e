#pragma once

#include "actors/supervisor/admission.hpp"
#include "actors/supervisor/parking.hpp"
#include "runtime/schedule/heard_clock.hpp"

namespace mkfan::supervising {

/// How often a supervisor checks that it can hear itself.
inline constexpr duration echo_interval = std::chrono::milliseconds{250};

/// The supervisor's side of the exchange with its workers: each Sync is read once and answered once, however
/// often it arrives, and a session that stays silent for its lease loses its tasks.
class session_table {
public:
  struct member {
    enum class standing {
      awaited,  ///< It worked for the former owner, and may still have calls in flight.
      active,
      gone,
    };
    standing status = standing::gone;
    std::string node;
    std::string name;
    duration lease{0};
    duration heard_at{0};
    std::uint64_t seq = 0;
    std::string reply;  ///< To the Sync of that number.
    bool nudged = false;
    bool told_to_leave = false;
    bool delays_end = false;
    bool takes_chores = false;
    std::string note;
    pb::Wait wait;
  };

  session_table(recorder& records, dispatcher& tasks, admission& permits, parking& parked);

  void on_sync(pb::Sync sync, instant now);
  void on_echo(instant now);
  /// Tells each session that has something to collect.
  void nudge(instant now);

  /// Ends a run whose machine has, once the cache has its replies, its batches are cleared away and its
  /// permits are settled. One that was still out would pass for a call whose bill is lost.
  void end_if_complete();

  [[nodiscard]] parking::workers activity() const;
  /// Whether new tasks may start.
  [[nodiscard]] bool admits() const { return awaited_ == 0 && !permits_.is_backed_up(); }
  [[nodiscard]] const std::map<std::uint64_t, member>& members() const { return members_; }
  /// Why each worker that cannot serve the run cannot, by its name.
  [[nodiscard]] const std::map<std::string, std::string>& refusals() const { return refusals_; }
  [[nodiscard]] std::uint64_t expired_leases() const { return expired_leases_; }

private:
  void note_refusal(const pb::Sync& sync);
  void ask_to_rejoin(const pb::Sync& sync);
  void serve(member& sender, pb::Sync& sync, instant now);
  void join(member& sender, const pb::Sync& sync, pb::Orders& orders, instant now);
  void read(std::uint64_t session, pb::Sync& sync, pb::Orders& orders, instant now);
  void on_goodbye(std::uint64_t session, member& sender);
  void assign_tasks(std::uint64_t session, std::size_t want, pb::Orders& orders, instant now);
  [[nodiscard]] std::string objection_to(const pb::Pin& pin);
  void set_status(member& whose, member::standing status);
  [[nodiscard]] pb::Envelope reply_to(const pb::Sync& sync) const;

  recorder& recorder_;
  dispatcher& tasks_;
  admission& permits_;
  parking& parking_;
  heard_clock clock_{echo_interval};
  std::map<std::uint64_t, member> members_;  ///< Kept once gone, so that a late message is known as such.
  std::set<std::uint64_t> present_;          ///< Those not gone.
  std::size_t awaited_ = 0;
  std::map<std::string, std::string> refusals_;
  std::uint64_t expired_leases_;
};

}  // namespace mkfan::supervising
