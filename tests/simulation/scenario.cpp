#include "tests/simulation/scenario.hpp"

#include <list>

#include "tests/simulation/sim_node.hpp"
#include "tests/simulation/sim_user.hpp"

namespace mkfan::simulation {
namespace {

using namespace std::chrono_literals;

class scenario {
public:
  /// Large runs are rare, since each takes as long as twenty others. So are more nodes than may coordinate.
  scenario(std::uint64_t seed, coverage& seen, bool is_verbose)
      : world_{seed, is_verbose},
        theme_{world_.chance(0.03)   ? theme::deadly
               : world_.chance(0.35) ? theme::calm
                                     : theme::rough},
        is_large_{theme_ != theme::deadly && seed % 100 == 0} {
    const bool has_company = theme_ != theme::deadly && world_.chance(0.2);
    seen.note(sight::shared_slots, has_company);
    for (std::uint64_t uid = has_company ? 2 + world_.up_to(1) : 1; uid > 0; --uid) {
      users_.emplace_back(world_, uid, theme_, is_large_ && uid == 1, seen);
    }
    const bool is_crowded = theme_ != theme::deadly && seed % 20 == 7;
    for (std::uint64_t nodes = 1 + world_.up_to(2) + (is_crowded ? membership::most_coordinators : 0);
         nodes > 0; --nodes) {
      add_node();
    }
  }

  void run() {
    play();
    if (std::ranges::count_if(users_, &sim_user::retry) > 0) {
      play();
    }
    std::ranges::for_each(users_, &sim_user::close);
  }

private:
  /// None, half or all of it.
  double some_of(double most) { return most * static_cast<double>(world_.up_to(2)) / 2; }
  void add_node() { world_.add_node((1 + world_.up_to(7)) * (is_large_ ? 8 : 1)); }

  bool tend_all() { return std::ranges::count_if(users_, &sim_user::tend) == std::ssize(users_); }
  bool run_to_end(duration limit) {
    return world_.run_until([&] { return tend_all(); }, limit);
  }

  /// Chance would seldom have a run change hands between a snapshot and its end.
  void change_owners_after_a_snapshot() {
    world_.run_until([&] { return tend_all() || users_.back().has_live_snapshot(); }, 10min);
    for (sim_node* each : world_.live_nodes()) {
      if (each->supervises()) {
        theme_ == theme::calm ? each->drain() : each->crash();
      }
    }
    add_node();
  }

  void play() {
    if (theme_ == theme::rough) {
      world_.trouble = {some_of(0.1), some_of(0.1), some_of(0.02), some_of(0.05)};
    }
    if (theme_ != theme::deadly) {
      world_.trouble.failed_attempt = some_of(is_large_ ? 0.002 : 0.1);
      world_.trouble.lost_reply = some_of(0.2);
      world_.trouble.failed_actor = some_of(0.02);
      for (std::uint64_t blows = is_large_ ? 6 : world_.up_to(6);
           blows > 0 && !run_to_end(world_.within(1500ms)); --blows) {
        strike();
      }
      world_.trouble = {};
      add_node();
    }
    if (is_large_) {
      change_owners_after_a_snapshot();
    }
    require(run_to_end(10min), "a run did not end in a healed world");
    std::ranges::for_each(users_, &sim_user::check_result);
  }

  void strike() {
    const std::vector<sim_node*> nodes = world_.live_nodes();
    if (nodes.empty()) {
      return add_node();
    }
    const auto owner = std::ranges::find_if(nodes, &sim_node::supervises);
    sim_node& victim =
        owner != nodes.end() && world_.chance(0.5) ? **owner : *nodes[world_.up_to(nodes.size() - 1)];
    switch (world_.up_to(theme_ == theme::calm ? 3 : 7)) {
      case 0:
        return add_node();
      case 1:
        return victim.drain();
      case 2:
        return std::next(users_.begin(), static_cast<int>(world_.up_to(users_.size() - 1)))->stop();
      case 3:
        return start_outage();
      case 4:
        return victim.freeze(world_.within(4 * world::lease));
      case 5:
        return victim.cut_off(world_.within(4 * world::lease));
      default:
        victim.crash();
        add_node();
    }
  }

  /// A seed has one, since two short ones could look like a long one.
  void start_outage() {
    if (std::exchange(had_outage_, true)) {
      return;
    }
    const duration span = world_.within(world_.chance(0.7) ? patience / 2 : 2 * patience);
    world_.provider.go_down(world_.chance(0.5) ? 500 : 429, world_.now() + span);
    std::ranges::for_each(users_, &sim_user::note_outage);
  }

  world world_;
  theme theme_;
  bool is_large_;
  bool had_outage_ = false;
  std::list<sim_user> users_;
};

}  // namespace

std::string simulate(std::uint64_t seed, coverage& seen, bool is_verbose) {
  try {
    scenario{seed, seen, is_verbose}.run();
    return {};
  } catch (const std::exception& cause) {
    return cause.what();
  }
}

}  // namespace mkfan::simulation
