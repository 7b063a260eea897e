#include "tests/simulation/sim_user.hpp"

#include <fmt/format.h>

#include "base/hash.hpp"
#include "runtime/value/json.hpp"
#include "tests/simulation/machines.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;

/// Six that are counted, after the first, which may die before the journal says who runs what.
constexpr std::uint64_t most_nodes_killed = 7;

std::string any_machine(world& dice, theme kind, bool is_large) {
  constexpr std::size_t that_name_each_row = 3;
  return top_machines.at(
      is_large ? 0 : dice.up_to((kind == theme::deadly ? that_name_each_row : top_machines.size()) - 1));
}

value_list any_rows(world& dice, theme kind, bool is_large) {
  value_list rows(is_large ? chunk_items + dice.up_to(200)
                           : dice.up_to(dice.chance(0.3) ? 14 : 5) + (kind == theme::deadly ? 1 : 0));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    value_list words;
    for (std::uint64_t word = dice.up_to(3); word > 0; --word) {
      words.emplace_back(fmt::format("w{}.{}", row, word));
    }
    words.emplace_back(fmt::format("row{}.", row));
    rows[row] = std::move(words);
  }
  return rows;
}

pb::Limits any_limits(world& dice, theme kind, bool is_large) {
  pb::Limits limits;
  limits.set_patience_ms(static_cast<std::uint64_t>(to_ms(patience)));
  limits.set_cache(dice.chance(0.3));
  if (!is_large && dice.chance(0.5)) {
    limits.set_concurrency(1 + dice.up_to(9));
  }
  if (!is_large && dice.chance(0.2)) {
    limits.set_rpm(1200);
  }
  if (dice.chance(0.5)) {
    limits.set_max_tokens(static_cast<std::int64_t>(1 + dice.up_to(dice.chance(0.3) ? 400 : 20'000)));
  }
  if (kind != theme::deadly && dice.chance(0.35)) {
    limits.set_batch(true);
    limits.set_batches_until_ms(dice.chance(0.2) ? to_ms(dice.now() + dice.within(8s)) : 0);
  }
  if (kind != theme::deadly && dice.chance(0.25)) {
    limits.set_pack(static_cast<std::uint32_t>(2 + dice.up_to(4)));
  }
  return limits;
}

/// Only a cache makes equal rows one call, which is what the audit counts on.
value_list with_twins(value_list rows, world& dice, const pb::Limits& limits, theme kind) {
  const bool has_twins = limits.cache() && kind != theme::deadly && dice.chance(0.5);
  for (std::size_t row = 1; has_twins && row < rows.size(); ++row) {
    rows[row] = dice.chance(0.5) ? rows[dice.up_to(row - 1)] : rows[row];
  }
  return rows;
}

bool has_twins(const value_list& rows) {
  std::set<std::string> distinct;
  return std::ranges::any_of(rows, [&](const value& row) { return !distinct.insert(to_json(row)).second; });
}

bool is_a_rows_call(const call_request& call) {
  return call.state == "map" || call.state == "polish" || call.state == "each" || call.state == "draft";
}

}  // namespace

sim_user::sim_user(world& home, std::uint64_t uid, theme kind, bool is_large, coverage& seen)
    : world_{home},
      theme_{kind},
      seen_{seen},
      machine_{any_machine(home, kind, is_large)},
      limits_{any_limits(home, kind, is_large)},
      rows_(with_twins(any_rows(home, kind, is_large), home, limits_, kind)),
      client_{home, uid, machine_, rows_, limits_},
      audit_{home, client_, {kind == theme::calm, has_twins(rows_)}, seen} {
  world_.tell("{} is {} over {} rows; cache {}, pack {}, batch {}, cap {}", client_.run(), machine_,
              rows_.size(), limits_.cache(), limits_.pack(), limits_.batch(), limits_.max_tokens());
  client_.batches().most_lines = is_large ? 400 : 2 + world_.up_to(20);
  if (!is_large && world_.chance(0.3)) {
    client_.batches().queue_limit = 500;
  }
  choose_habits(is_large);
  if (kind == theme::deadly) {
    make_a_row_deadly();
  }
  client_.cache().latency = world_.chance(0.5) ? 5ms : 1000ms;
  client_.cache().is_stalled = world_.chance(0.25);
  audit_.follow();
}

void sim_user::choose_habits(bool is_large) {
  habits& treatment = client_.treatment();
  if (world_.chance(0.35)) {
    const fate bad = world_.chance(0.3) ? fate::server_error : fate::refused;
    treatment.fate_of = [bad, salt = world_.up_to(6), one_in = is_large ? 199U : 7U](
                            const call_request& call, const std::string& prompt) {
      return is_a_rows_call(call) && checksum(prompt) % one_in == salt ? bad : fate::answered;
    };
  }
  if (world_.chance(0.6) && limits_.pack() == 0) {
    treatment.hidden_tokens = world_.chance(0.5) ? 0 : world_.up_to(3000);
    treatment.spike_tokens = world_.chance(0.2) ? 2000 : 0;
  }
  treatment.padding = is_large && world_.chance(0.7) ? 4000 : 0;  // Enough for a snapshot halfway.
}

void sim_user::make_a_row_deadly() {
  const std::uint64_t row = world_.up_to(rows_.size() - 1);
  deadly_branch_ = fmt::format("map/{}", row);
  client_.treatment().fate_of = [word = fmt::format("row{}.", row)](const call_request& call,
                                                                    const std::string& prompt) {
    return call.state == "map" && prompt.find(word) != std::string::npos ? fate::kills_its_node
                                                                         : fate::answered;
  };
}

bool sim_user::tend() {
  audit_.follow();
  require(client_.record().nodes_killed - killed_before_resume_ <= most_nodes_killed,
          "a task went on killing nodes, and the run did not stop");
  const pb::Head& head = audit_.state().head();
  if (!head.ended()) {
    if (audit_.state().batching().has_questions() && world_.chance(0.02)) {
      seen_.note(sight::live_answers);
      client_.answer_some(audit_.state());
    }
    return false;
  }
  if (world_.open_runs.erase(client_.run()) > 0) {
    world_.tell("{} ends: {}", client_.run(), head.stop().error());
    audit_.check_books();
  }
  if (head.has_root()) {
    return true;
  }
  if (!world_.provider.is_down()) {
    resume();
  }
  return false;
}

void sim_user::resume() {
  const pb::Head& head = audit_.state().head();
  const std::string& error = head.stop().error();
  pb::Resumed terms;
  if (error == "cost-exhausted" || error == "too-many-rounds") {
    seen_.note(sight::cap_reached);
    terms.mutable_limits()->set_max_tokens(head.limits().max_tokens() * 4 + 2000);
  } else if (error == "outcome-unknown" && theme_ != theme::calm) {
    seen_.note(sight::unknown_effect);
    terms.set_forget_intents(true);
  } else if (error.starts_with("provider-error") && (may_give_up_ || client_.batches().mishaps() > 1 ||
                                                     world_.provider.outage_length() > patience / 2)) {
    seen_.note(sight::outage_halt);
    has_met_an_outage_ = false;
  } else if (!deadly_branch_.empty() && error == "workers-lost: " + deadly_branch_) {
    seen_.note(sight::deadly_task);
    deadly_branch_.clear();
    client_.treatment().fate_of = {};
  } else if (error == "waiting") {
    seen_.note(sight::wait_for_people);
    client_.answer_some(audit_.state());
  } else if (error == "cancelled") {
    require(!client_.batches().is_working() || theme_ != theme::calm, "a cancelled run left a batch open");
    seen_.note(sight::cancelled_batches, client_.batches().made() > 0);
  } else {
    require(error == "paused", "the run stopped with " + error);
    seen_.note(sight::pause);
  }
  killed_before_resume_ = client_.record().nodes_killed;
  client_.resume(std::move(terms));
  audit_.follow();
}

/// Only a provider that has answered the run is waited for, and a frozen worker's patience runs out
/// meanwhile.
void sim_user::note_outage() {
  has_met_an_outage_ = !audit_.state().head().ended();
  may_give_up_ = theme_ == theme::rough || audit_.state().money().billed().replies() == 0;
}

bool sim_user::retry() {
  if (audit_.state().failures() == 0) {
    return false;
  }
  world_.tell("{} is retried", client_.run());
  seen_.note(sight::retry);
  seen_.note(sight::retry_of_two_stages, theme_ == theme::calm && machine_ == "two_stages");
  seen_.note(sight::row_with_server_error,
             std::ranges::any_of(audit_.state().totals().causes(), [](const auto& cause) {
               return cause.name().find("HTTP 500") != std::string::npos;
             }));
  client_.treatment().fate_of = {};
  client_.rewind({.redo_failures = true});
  audit_.follow();
  return true;
}

void sim_user::close() const {
  require(deadly_branch_.empty(), "the run finished without its deadly task");
  seen_.note(sight::outage_waited_out, has_met_an_outage_ && client_.record().attempts.contains(""));
  audit_.close();
}

}  // namespace mkfan::simulation
