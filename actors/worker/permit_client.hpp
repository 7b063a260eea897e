#pragma once

#include "actors/worker/pending_call.hpp"
#include "actors/worker/sync_link.hpp"

namespace mkfan::working {

/// The worker's side of `admission`: asks for permits, gives each to its call, and settles it afterwards.
class permit_client {
public:
  permit_client(sync_link& link, const run_backends& backends) : link_{link}, backends_{backends} {}

  void set_limits(const pb::Limits& limits);

  /// A model call needs one under a cap or a pace, and a tool when running it twice could do harm.
  [[nodiscard]] bool is_needed_for(const pending_call& call) const;
  /// Whether starting the call would spend what the cap has not reserved. A cap can be set at any time.
  [[nodiscard]] bool lacks_reservation(const pending_call& call) const;

  /// @pre `is_needed_for(call)`
  void request(const pending_call& call);
  /// The call that now has the permit. Null if it is gone, and the permit is then settled.
  [[nodiscard]] pending_call* on_granted(std::uint64_t permit, call_table& calls);
  /// Frees what the call's permit has reserved, if it has one.
  void settle(pending_call& call);
  /// Forgets the open requests, as the supervisor does at a Joining. Returns the calls that made them.
  [[nodiscard]] std::vector<pending_call*> withdraw_requests(call_table& calls);

  [[nodiscard]] std::size_t open_requests() const { return requests_.size(); }

private:
  struct open_request {
    std::uint64_t job = 0;
    pb::Permit permit;
  };

  sync_link& link_;
  const run_backends& backends_;
  bool is_capped_ = false;
  bool is_paced_ = false;
  std::map<std::uint64_t, open_request> requests_;  ///< By permit.
};

}  // namespace mkfan::working
