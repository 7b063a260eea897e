#pragma once

#include <utility>

#include "base/time.hpp"
#include "runtime/interpreter/calls.hpp"

/// The one retry policy. It tells a bad row from a provider in trouble by evidence: whether other calls are
/// answered meanwhile, and when none is, whether a tiny probe is.
namespace mkfan {

inline constexpr std::uint32_t default_retries = 4;
inline constexpr duration default_timeout = std::chrono::seconds{600};
inline constexpr duration default_patience = std::chrono::seconds{1800};

struct retry_limits {
  std::uint32_t retries = default_retries;
  duration patience = default_patience;  ///< For a provider that is down, or a row that it throttles.
};

/// What the policy remembers of one call.
struct call_record {
  std::uint32_t retries_used = 0;
  std::uint32_t refusals = 0;
  std::optional<instant> first_refusal;
  std::optional<instant> last_failure;
  std::uint64_t streak = 0;  ///< The last one that it was counted in.
  bool had_extra_try = false;
};

struct retry_decision {
  enum { answer, retry, hold, halt } action = answer;  ///< A call on `hold` waits for `next_for_held`.
  duration wait{0};
};

/// A tool's failure is its branch's own: it is tried again while that is safe, and never halts the run.
[[nodiscard]] retry_decision decide_for_tool(const call_result& result, call_record& call,
                                             std::uint32_t retries, double jitter);

/// Watches the attempts that one worker makes for one run.
class retry_policy {
public:
  struct attempt {
    const call_result& result;
    instant started;
    instant ended;
    bool queued_out = false;  ///< It timed out through no fault of its own.
  };
  enum class for_held {
    wait,
    fail,      ///< The provider works, so each is at fault itself.
    send_all,  ///< It is back. They get their retries anew.
    send_one,  ///< It answers probes, but has failed too many rows to be trusted until it answers one.
    halt,
  };

  retry_limits limits;
  /// Another provider can take its calls. An outage is then looked for sooner, and probed for as long as it
  /// lasts: where the policy would halt for want of patience, it is only `is_hopeless`.
  bool has_alternative = false;

  /// Tells it that the provider has answered this run, though perhaps not on this worker.
  void note_replies() { has_replies_ = true; }
  /// `jitter` is uniform in [0, 1).
  [[nodiscard]] retry_decision decide(const attempt& made, call_record& call, double jitter);

  /// Whether no call but a probe should start.
  [[nodiscard]] bool is_down() const { return trouble_ && trouble_->is_outage; }
  [[nodiscard]] bool is_hopeless() const { return trouble_ && trouble_->is_hopeless; }
  /// Whether a call has failed since the last that was answered, and whether by a 429.
  [[nodiscard]] bool is_troubled() const { return trouble_.has_value(); }
  [[nodiscard]] bool is_throttled() const { return trouble_ && trouble_->is_throttled; }
  /// When a probe is due, or `never`.
  [[nodiscard]] instant next_probe() const { return trouble_ ? trouble_->next_probe : never; }
  void probe_sent();
  /// It was not sent after all, so another is due.
  void probe_withdrawn(instant now);
  void probed(const attempt& probe);
  /// What the evidence since the last look means for the calls on hold.
  [[nodiscard]] for_held next_for_held() { return std::exchange(for_held_, for_held::wait); }
  /// After `fail`: whether the provider was seen to work only well after this call's last failure. An outage
  /// may have ended in between, so the call is tried once more.
  [[nodiscard]] bool grants_extra_try(call_record& call) const;

  /// The provider's latest error, while it answers no call.
  [[nodiscard]] const std::string& cause() const { return cause_; }
  /// How much longer the run will wait; nothing unless it is waiting.
  [[nodiscard]] std::optional<duration> time_left(instant now) const;

private:
  /// A time in which calls fail and none is answered.
  struct trouble {
    instant since;
    std::size_t calls = 0;
    bool is_throttled = false;
    bool has_held = false;
    bool is_outage = false;
    bool is_urgent = false;  ///< A call cannot wait any longer, so a failed probe halts the run.
    bool is_hopeless = false;
    bool has_answered_probe = false;
    std::uint32_t probes = 0;
    instant next_probe = never;
  };

  void on_answer(const attempt& made);
  void on_failure(const attempt& made, call_record& call);
  [[nodiscard]] retry_decision after_refusal(const attempt& made, call_record& call, bool others_work,
                                             double jitter);
  [[nodiscard]] retry_decision hold(instant now);
  void ask_for_probe(instant when);

  bool has_replies_ = false;
  std::size_t rejections_ = 0;    ///< Before any reply.
  instant latest_good_start_{0};  ///< Of the attempts that were answered.
  instant worked_at_{0};          ///< The start of the last call or probe to be answered.
  std::uint64_t streak_ = 1;
  std::optional<trouble> trouble_;
  bool is_probing_ = false;
  std::string cause_;
  for_held for_held_ = for_held::wait;
};

}  // namespace mkfan
