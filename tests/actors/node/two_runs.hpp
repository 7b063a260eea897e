#pragma once

#include <mutex>

#include "actors/node/node.hpp"
#include "actors/node/work_observer.hpp"
#include "tests/simulation/sim_client.hpp"
#include "tests/support/scratch_folder.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/local/local.hpp"
#include "wire/local/local_transport.hpp"

namespace mkfan {

/// Throws on some of the occasions that it is shown.
struct fault_plan {
  void strike() {
    if (++occasions >= first && times > 0) {
      --times;
      throw std::logic_error{"injected"};
    }
  }

  int first = 1;
  int times = 0;
  int occasions = 0;
};

/// Two runs, and all that a node needs to work on them. The faults hit the first run only, and the calls of
/// the second stay in flight until `answer` is asked for them. Set it up before the node starts; the rest is
/// thread-safe.
class two_runs {
public:
  static constexpr std::uint64_t victim_uid = 1;
  static constexpr std::uint64_t bystander_uid = 2;
  static constexpr std::size_t rows = 6;

  [[nodiscard]] port_set ports() {
    return {std::make_shared<faulty_transport>(*this), std::make_shared<faulty_journal>(*this),
            std::make_shared<faulty_blobs>(*this), open_local(folder_.path()).keys};
  }
  [[nodiscard]] std::shared_ptr<backend_factory> backends() const { return provider_; }
  [[nodiscard]] node_settings settings() const {
    return {.name = "test", .slots = 64, .lease = std::chrono::hours{24}, .observer = provider_};
  }

  /// Answers the oldest call of that run. False if it has none in flight.
  bool answer(std::uint64_t run) {
    std::unique_lock lock{mutex_};
    auto call = in_flight_.extract(run);
    lock.unlock();
    if (call) {
      call.mapped()();
    }
    return !call.empty();
  }
  [[nodiscard]] std::size_t calls_in_flight(std::uint64_t run) {
    const std::lock_guard lock{mutex_};
    return in_flight_.count(run);
  }
  [[nodiscard]] std::size_t calls_made(std::uint64_t run) {
    const std::lock_guard lock{mutex_};
    return made_[run];
  }
  /// @pre The node has ended, or runs on this thread.
  [[nodiscard]] pb::Head head_of(const simulation::sim_client& client) const {
    return load_run(*world_.journals, client.run()).state.head();
  }

private:
  simulation::world world_{0};

public:
  /// Each makes two calls for a row.
  simulation::sim_client victim{world_, victim_uid, "two_stages", words(), capped()};
  simulation::sim_client bystander{world_, bystander_uid, "two_stages", words(), capped()};
  fault_plan in_supervisor;  ///< Whenever it publishes.
  fault_plan in_branch;      ///< Whenever one fetches the program.
  fault_plan in_worker;      ///< Whenever it starts a call.
  bool is_disk_full = false;

private:
  static value_list words() {
    value_list made;
    for (std::size_t row = 0; row < rows; ++row) {
      made.emplace_back("word" + std::to_string(row));
    }
    return made;
  }

  /// So that calls need permits, which a restart must keep too.
  static pb::Limits capped() {
    pb::Limits limits;
    limits.set_max_tokens(1'000'000);
    return limits;
  }

  class faulty_transport final : public transport {
  public:
    explicit faulty_transport(two_runs& home) : home_{home} {}

    void publish(const std::string& subject, std::string message) override {
      strike_if_from_victim(subject, open_envelope(message).value());
      real_->publish(subject, std::move(message));
    }
    subscription subscribe(const std::string& subject, handler receive) override {
      return real_->subscribe(subject, std::move(receive));
    }

  private:
    void strike_if_from_victim(const std::string& subject, const pb::Envelope& sent) {
      const std::lock_guard lock{home_.mutex_};
      if (sent.offer().uid() == victim_uid) {
        victim_subject_ = subjects::supervisor(victim_uid, sent.offer().epoch());
      }
      if (sent.has_sync() && subject == victim_subject_) {
        victim_session_ = sent.sync().session().id();
      }
      if (sent.offer().uid() == victim_uid || (sent.has_echo() && subject == victim_subject_) ||
          (sent.has_orders() && sent.orders().session() == victim_session_)) {
        home_.in_supervisor.strike();
      }
    }

    two_runs& home_;
    std::shared_ptr<transport> real_ = make_local_transport();
    std::string victim_subject_;
    std::uint64_t victim_session_ = 0;
  };

  class faulty_journal final : public journal {
  public:
    explicit faulty_journal(two_runs& home) : home_{home}, real_{*home.world_.journals} {}

    bool append(const std::string& run, position at, std::string_view entry) override {
      const std::lock_guard lock{home_.mutex_};
      if (run == home_.victim.run() && std::exchange(home_.is_disk_full, false)) {
        throw store_error{"the disk is full"};
      }
      return real_.append(run, at, entry);
    }
    position last(const std::string& run) override {
      const std::lock_guard lock{home_.mutex_};
      return real_.last(run);
    }
    void read(const std::string& run, position first, position last,
              const std::function<void(position, std::string_view)>& visit) override {
      const std::lock_guard lock{home_.mutex_};
      real_.read(run, first, last, visit);
    }
    void remove(const std::string& run) override {
      const std::lock_guard lock{home_.mutex_};
      real_.remove(run);
    }

  private:
    two_runs& home_;
    journal& real_;
  };

  class faulty_blobs final : public blob_store {
  public:
    explicit faulty_blobs(two_runs& home)
        : home_{home},
          real_{*home.world_.blobs},
          program_{home.head_of(home.victim).options().rules().program()} {}

    void put(const std::string& run, const std::string& hash, std::string_view bytes) override {
      const std::lock_guard lock{home_.mutex_};
      real_.put(run, hash, bytes);
    }
    std::string get(const std::string& run, const std::string& hash) override {
      const std::lock_guard lock{home_.mutex_};
      if (run == home_.victim.run() && hash == program_) {
        home_.in_branch.strike();
      }
      return real_.get(run, hash);
    }
    void remove(const std::string& run) override {
      const std::lock_guard lock{home_.mutex_};
      real_.remove(run);
    }

  private:
    two_runs& home_;
    blob_store& real_;
    std::string program_;
  };

  /// A backend is not told whose call it makes, so this one learns that as the node's observer.
  class held_provider final : public backend_factory,
                              public model_backend,
                              public work_observer,
                              public std::enable_shared_from_this<held_provider> {
  public:
    explicit held_provider(two_runs& home) : home_{home} {}

    tl::expected<run_backends, std::string> accept(const pb::Needs& /*needs*/) override {
      return run_backends{.routes = {{simulation::sim_provider::config(), shared_from_this()}}};
    }
    void branch_started(const working::start_branch& /*started*/) override {}
    void branch_ended(working::job_id /*job*/, const working::branch_step* /*last*/) override {}
    call_handler follow(const working::attempt& starting, call_handler done) override {
      run_ = starting.job.run;
      reply_ = simulation::sim_provider::answer({}, *starting.request);
      return done;
    }
    void start(const model_call& /*call*/, std::chrono::milliseconds /*deadline*/,
               call_handler done) override {
      const std::lock_guard lock{home_.mutex_};
      home_.in_worker.strike();
      ++home_.made_[run_];
      home_.in_flight_.emplace(run_, [done = std::move(done), reply = reply_] { done(reply); });
    }

  private:
    two_runs& home_;
    std::uint64_t run_ = 0;
    call_result reply_;
  };

  scratch_folder folder_;
  std::shared_ptr<held_provider> provider_ = std::make_shared<held_provider>(*this);
  std::mutex mutex_;
  std::multimap<std::uint64_t, std::function<void()>> in_flight_;
  std::map<std::uint64_t, std::size_t> made_;
};

}  // namespace mkfan
