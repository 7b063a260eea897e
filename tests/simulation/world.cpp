#include "tests/simulation/world.hpp"

#include "tests/simulation/sim_node.hpp"

namespace mkfan::simulation {

using namespace std::chrono_literals;

void require(bool holds, std::string_view promise) {
  if (!holds) {
    throw std::runtime_error{std::string{promise}};
  }
}

bool memory_journal::append(const std::string& run, position at, std::string_view entry) {
  std::vector<std::string>& entries = runs_[run];
  if (at == entries.size() + 1) {
    entries.emplace_back(entry);
  }
  return at <= entries.size() && entries[at - 1] == entry;
}

void memory_journal::read(const std::string& run, position first, position last,
                          const std::function<void(position, std::string_view)>& visit) {
  for (position at = first; at <= last; ++at) {
    visit(at, runs_.at(run).at(at - 1));
  }
}

world::world(std::uint64_t seed, bool is_verbose) : is_verbose_{is_verbose}, random_{seed} {}

world::~world() = default;

bool world::chance(double probability) {
  return static_cast<double>(random_() >> 11) * 0x1p-53 < probability;
}

duration world::within(duration longest) {
  return duration{up_to(static_cast<std::uint64_t>(longest.count()))};
}

void world::after(duration delay, std::function<void()> event) {
  events_.emplace(now_ + delay, std::move(event));
}

bool world::run_until(const std::function<bool()>& done, duration limit) {
  for (const instant deadline = now_ + limit; !done();) {
    if (events_.empty() || events_.begin()->first > deadline) {
      now_ = deadline;
      return false;
    }
    const auto next = events_.extract(events_.begin());
    now_ = next.key();
    next.mapped()();
  }
  return true;
}

void world::publish(const std::string& from, const std::string& subject, const std::string& bytes) {
  const bool is_sender_cut =
      std::ranges::any_of(nodes_, [&](const auto& each) { return each->is_cut_off() && each->id() == from; });
  for (sim_node* receiver : live_nodes()) {
    if (!receiver->listens_to(subject)) {
      continue;
    }
    const bool is_cut = is_sender_cut || receiver->is_cut_off();
    for (int copies = is_cut || chance(trouble.loss) ? 0
                      : chance(trouble.repeat)       ? 2
                                                     : 1;
         copies > 0; --copies) {
      receiver->later(within(chance(trouble.long_delay) ? 3s : 5ms),
                      [receiver, subject, bytes] { receiver->receive(subject, bytes); });
    }
  }
}

sim_node& world::add_node(std::size_t slots) {
  return *nodes_.emplace_back(std::make_unique<sim_node>(*this, "n" + std::to_string(nodes_.size()), slots));
}

std::vector<sim_node*> world::live_nodes() const {
  std::vector<sim_node*> live;
  for (const auto& each : nodes_) {
    if (each->is_alive()) {
      live.push_back(each.get());
    }
  }
  return live;
}

}  // namespace mkfan::simulation
