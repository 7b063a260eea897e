#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace mkfan::simulation {

/// What must have happened in some seed, or the simulation was too gentle to show anything.
enum class sight {
  calm_run,
  shared_slots,
  takeover,
  bought_twice,
  pause,
  cap_reached,
  unknown_effect,
  lost_bill_under_cap,
  excess_under_cap,
  outage_waited_out,
  outage_halt,
  row_with_server_error,
  slow_cache,
  stalled_cache,
  full_page,
  takeover_from_snapshot,
  deadly_task,
  retry,
  retry_of_two_stages,
  batches,
  lost_creation,
  batches_under_cap,
  cancelled_batches,
  full_queue,
  halved_pack,
  merged_calls,
  live_answers,
  wait_for_people,
};

inline constexpr std::array<std::string_view, 28> sight_names{"calm runs",
                                                              "seeds with several runs",
                                                              "takeovers",
                                                              "calls bought twice",
                                                              "pauses",
                                                              "caps reached",
                                                              "effects of unknown outcome",
                                                              "capped runs with a lost bill",
                                                              "capped runs billed above the worst case",
                                                              "outages waited out",
                                                              "halts in an outage",
                                                              "runs with rows that always get a 500",
                                                              "runs with a slow cache",
                                                              "runs with a stalled cache",
                                                              "pages after a full one",
                                                              "takeovers from a live run's snapshot",
                                                              "tasks named for killing their nodes",
                                                              "retries",
                                                              "calm retries of two fan-outs in a row",
                                                              "batches",
                                                              "creations of a batch with no answer",
                                                              "capped runs with batches",
                                                              "cancels of runs with batches",
                                                              "batches turned away by a full queue",
                                                              "halved packs",
                                                              "calm runs whose equal rows had to be merged",
                                                              "answers sent to live runs",
                                                              "runs that suspended for people"};
static_assert(static_cast<std::size_t>(sight::wait_for_people) + 1 == sight_names.size());

struct coverage {
  std::array<std::uint64_t, sight_names.size()> counts{};

  void note(sight what, std::uint64_t times = 1) { counts.at(static_cast<std::size_t>(what)) += times; }
};

}  // namespace mkfan::simulation
