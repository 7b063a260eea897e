#pragma once

#include <functional>
#include <map>
#include <set>

#include "base/time.hpp"
#include "runtime/interpreter/requests.hpp"
#include "tests/simulation/sim_batches.hpp"
#include "workers/config/provider_config.hpp"

namespace mkfan::simulation {

class world;

inline constexpr duration patience = std::chrono::seconds{10};

/// What comes of a request, however often it is sent.
enum class fate { answered, refused, server_error, kills_its_node };

/// How the provider treats one run.
struct habits {
  /// The prompt is without its nonce. When this is empty, all are answered.
  std::function<fate(const call_request&, const std::string& prompt)> fate_of;
  std::size_t padding = 0;  ///< Bytes added to each reply.
  /// With a value, each call is billed its worst case and this much more. Without, a few tokens.
  std::optional<std::int64_t> hidden_tokens;
  std::int64_t spike_tokens = 0;  ///< Billed on top of that, for one prompt in ten.
};

/// The provider's own record of one run, which no crash touches.
struct books {
  std::int64_t billed = 0;
  std::int64_t told = 0;  ///< The part of `billed` that replies have stated.
  std::int64_t largest_bill = 0;
  std::int64_t spikes = 0;
  std::uint64_t lost_replies = 0;
  std::uint64_t nodes_killed = 0;
  std::map<std::string, int> attempts;  ///< By state.
  std::map<std::string, int> replies;   ///< The usable ones that were sent, by prompt.
  std::map<std::string, int> lines;     ///< Those of them that were in batches.
  std::set<std::string> fold_parts;     ///< Among those prompts.
  std::map<std::string, int> mishaps;   ///< Chance failures, by prompt.
  std::map<std::string, std::pair<instant, std::uint32_t>> tries;  ///< The first, and how many, by prompt.
  std::map<std::string, int> effects;                              ///< Runs of the tool, by input.
};

/// The model and the tool of every node.
class sim_provider {
public:
  struct account {
    habits treatment;
    books record;
    std::shared_ptr<sim_batches> batches;
  };

  explicit sim_provider(world& home) : world_{home} {}

  [[nodiscard]] static const provider_config& config();
  /// The answer that a task gets in the end, whatever goes wrong on the way.
  [[nodiscard]] static call_result answer(const habits& treatment, const call_request& call);

  /// Nothing when the call kills its node.
  [[nodiscard]] std::optional<call_result> attempt(std::uint64_t run, std::string_view group,
                                                   const call_request& call);
  [[nodiscard]] call_result answer_line(std::uint64_t run, const model_call& call);

  /// Until `until`, every call gets this HTTP status.
  void go_down(int status, instant until);
  [[nodiscard]] bool is_down() const;
  [[nodiscard]] duration outage_length() const { return down_until_ - down_since_; }

  std::map<std::uint64_t, account> accounts;  ///< By the run's uid.

private:
  [[nodiscard]] call_result fail_in_outage(books& record, const call_request& call,
                                           const std::string& prompt);

  world& world_;
  int outage_status_ = 0;
  instant down_since_{0};
  instant down_until_{0};
};

}  // namespace mkfan::simulation
