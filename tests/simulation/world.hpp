#pragma once

#include <fmt/format.h>

#include <map>
#include <random>

#include "actors/node/ownership.hpp"
#include "actors/worker/worker.hpp"
#include "tests/simulation/sim_provider.hpp"

/// A cluster in one thread: the pure supervisor, worker, branch and ownership of each node, joined by a
/// seeded queue of events in place of actors, network, stores and clock.
namespace mkfan::simulation {

/// Ends the seed, naming the promise, unless it holds.
void require(bool holds, std::string_view promise);

/// What goes wrong, as chances, until the world is healed.
struct faults {
  double loss = 0;
  double repeat = 0;
  double long_delay = 0;
  double unknown_append = 0;  ///< The store does not answer, whether or not it has written.
  double failed_attempt = 0;  ///< The provider answers 500 or 429.
  double lost_reply = 0;      ///< No reply comes, and the provider may have billed the call.
  double failed_actor = 0;    ///< A supervisor or a branch throws.
};

/// The reply cache of one run.
struct memory_cache {
  duration latency{0};      ///< At most.
  bool is_stalled = false;  ///< No write ever returns.
  std::map<std::string, std::string> entries;
  std::vector<std::string> unaudited;  ///< The entries that workers have begun to write.
};

struct traffic {
  std::size_t deliveries = 0;
  std::size_t bytes = 0;
};

class memory_journal final : public journal {
public:
  bool append(const std::string& run, position at, std::string_view entry) override;
  position last(const std::string& run) override { return runs_[run].size(); }
  void read(const std::string& run, position first, position last,
            const std::function<void(position, std::string_view)>& visit) override;
  void remove(const std::string& run) override { runs_.erase(run); }

private:
  std::map<std::string, std::vector<std::string>> runs_;
};

class memory_blobs final : public blob_store {
public:
  void put(const std::string& run, const std::string& hash, std::string_view bytes) override {
    runs_[run].emplace(hash, bytes);
  }
  std::string get(const std::string& run, const std::string& hash) override { return runs_.at(run).at(hash); }
  void remove(const std::string& run) override { runs_.erase(run); }

private:
  std::map<std::string, std::map<std::string, std::string>> runs_;
};

class sim_node;

class world {
public:
  static constexpr duration lease = std::chrono::seconds{2};

  explicit world(std::uint64_t seed, bool is_verbose = false);
  ~world();

  [[nodiscard]] bool chance(double probability);
  /// From 0 to `most`.
  [[nodiscard]] std::uint64_t up_to(std::uint64_t most) { return random_() % (most + 1); }
  [[nodiscard]] std::uint64_t random() { return random_(); }
  [[nodiscard]] duration within(duration longest);

  [[nodiscard]] instant now() const { return now_; }
  void after(duration delay, std::function<void()> event);
  /// Runs events until `done` holds, and returns false if that takes longer than `limit` of simulated time.
  bool run_until(const std::function<bool()>& done, duration limit);

  /// Adds a line to the story of a verbose world.
  template <class... Values>
  void tell(fmt::format_string<Values...> line, Values&&... values) const {
    if (is_verbose_) {
      fmt::print("{:.3f} {}\n", to_seconds(now_), fmt::format(line, std::forward<Values>(values)...));
    }
  }

  void publish(const std::string& from, const std::string& subject, const std::string& bytes);
  sim_node& add_node(std::size_t slots);
  [[nodiscard]] std::vector<sim_node*> live_nodes() const;

  faults trouble;
  traffic presence;
  sim_provider provider{*this};
  std::shared_ptr<memory_journal> journals = std::make_shared<memory_journal>();
  std::shared_ptr<memory_blobs> blobs = std::make_shared<memory_blobs>();
  std::map<std::uint64_t, memory_cache> caches;  ///< By the run's uid.
  std::set<std::string> open_runs;
  std::map<std::string, pb::Control> inboxes;

private:
  bool is_verbose_;
  std::mt19937_64 random_;
  instant now_ = std::chrono::hours{1};
  std::multimap<instant, std::function<void()>> events_;
  std::vector<std::unique_ptr<sim_node>> nodes_;
};

}  // namespace mkfan::simulation
