#pragma once

#include <stdexcept>
#include <variant>

#include "runtime/interpreter/identity.hpp"
#include "runtime/interpreter/plan.hpp"
#include "runtime/interpreter/prompt.hpp"
#include "runtime/interpreter/reply.hpp"

/// A task is a deterministic program: it makes a request, is given the answer, and makes the next. Its
/// answers are all that must be stored, because giving them again brings it to the same point.
namespace mkfan {

/// A reply that may have come from a part of its prompt.
struct doubt {
  call_result reply;
  std::size_t prompt_bytes = 0;
};

struct model_request {
  model_call call;  ///< Without its `user`, which is `user` below once it has a nonce.
  fenced_text user;
  /// Tells apart requests that read alike and must not share a cached reply: samples, and visits.
  std::string variant;
  reply_form form;
  /// The first request, if this is its repair or its probe. A good reply is cached as that one's.
  std::shared_ptr<const model_request> original;
  std::shared_ptr<const doubt>
      probes;  ///< Set if this is a padded copy, which nothing but its count is read of.
  /// It is the first request of a branch of a plain `over`, and no agreement needs it asked singly.
  bool opens_a_row = false;
  /// The system message as the first edition words it, where that differs.
  std::string long_system;

  /// What the request's identity and its cache key are made from, so that no rewording buys a reply again.
  [[nodiscard]] const std::string& lasting_system() const {
    return long_system.empty() ? call.system : long_system;
  }
};

struct tool_request {
  tool_call call;
  bool effectful = true;
};

/// What a branch that has escalated asks. The text of the answer goes to `reply_to`.
struct person_request {
  std::string text;
  std::string reply_to;
  value output;           ///< Of the state that escalated.
  std::int64_t turn = 0;  ///< Tells apart the questions of a loop.
};

/// What a dry run leaves out before a call.
struct skipped_fold {
  value content;
  fold_subject subject = fold_subject::results;
  std::size_t first_limit = 0;  ///< In characters, for a group of its first level,
  std::size_t limit = 0;        ///< and of the later ones.
};

struct call_request {
  std::variant<model_request, tool_request, hook_call, person_request> what;
  std::string state;
  std::vector<std::string> cuts;  ///< The values that it shows only in part.
  std::optional<skipped_fold> unfolded;
  request_id id;  ///< The task adds it.
};

/// Asks for `width` tasks of one plan, and waits for them all.
struct group_request {
  plan shared;
  std::string label;  ///< How branch names call it: `map`, `map@2`, `reduce~1`.
  std::size_t width = 0;
  value items;             ///< A list of `width` items, or null when the tasks have none.
  std::int64_t steps = 0;  ///< What the group charges its machine.
};

enum class run_status { done, halt, suspended };

/// The whole error of a machine or a run that has used up its tokens or its money.
inline constexpr const char* cost_exhausted_error = "cost-exhausted";

/// How a row under an agreement came by its answer.
struct row_decision {
  enum class basis { accepted, sampled, escalated };

  basis by = basis::escalated;
  model_tier tier = model_tier::balanced;
};

/// How a task ended.
struct outcome {
  run_status status = run_status::done;
  std::string error;
  advice hint;  ///< What the user can do about the error.
  error_kind reported_as = error_kind::state;
  value result;
  token_usage usage;       ///< Of its replies and its children's.
  bool inherited = false;  ///< It failed only because its item had, which is no further failure.
  key_set notes;           ///< What it went on without, for the run's warnings.

  /// From a machine.
  value trace;
  std::int64_t steps = 0;
  std::int64_t step_budget = 0;  ///< 0 when it is not known.
  std::string at;
  std::optional<visit_count> diagnosis;
  std::optional<question> waiting_for;
  std::vector<std::string> input_cuts;  ///< The values that its `input` passed only in part.

  /// From a single model call.
  std::string reasoning;
  std::string truncated_by;     ///< The finish reason, when the reply stopped for length.
  bool rejected_reply = false;  ///< The model answered, and the state could not use that. It takes a step.
  std::string model;            ///< These three are of the reply that gave the result.
  std::optional<double> logprob;
  bool was_packed = false;
  std::optional<row_decision> decision;

  std::optional<std::string>
      observed;  ///< From a tool: its result as text, which takes no stored list to show.
};

[[nodiscard]] inline outcome failure(std::string error, advice hint = {},
                                     error_kind reported_as = error_kind::state) {
  return {.status = run_status::halt,
          .error = std::move(error),
          .hint = std::move(hint),
          .reported_as = reported_as};
}

[[nodiscard]] inline outcome prompt_overflow(advice hint) {
  return failure("prompt-overflow", std::move(hint), error_kind::named);
}

/// The outcomes of a group's tasks, merged by index. The three lists have an entry for each task.
struct group_result {
  value results;
  value traces;
  value reasonings;
  token_usage usage;
  std::string truncated_by;              ///< That of the first task that has one.
  std::optional<outcome> first_failure;  ///< By index; without its result and trace.
  std::string label;                     ///< Of the request; empty if that is not known.
};

/// The task cannot go on until this stored content is at hand.
struct need_chunk {
  std::string hash;
  bool keep_earlier = true;  ///< False when it has moved past the chunks that it asked for before.
};

using request = std::variant<call_request, group_request, need_chunk, outcome>;
using answer = std::variant<call_result, group_result>;

/// An answer as the journal has it.
struct stored_answer {
  answer content;
  edition made_under = edition::current;
  std::optional<request_id> request;  ///< A group has none, nor has a call of the lenient edition.
};

/// A stored answer is not one to the request that the task makes in its place.
class history_mismatch : public std::runtime_error {
public:
  history_mismatch(std::size_t fitting_answers, const std::string& what)
      : std::runtime_error{what}, fitting{fitting_answers} {}

  std::size_t fitting;  ///< How many answers come before that one.
};

/// Answers that a task has been given and has not used yet.
class answer_queue {
public:
  void push(answer given) { waiting_.push_back(std::move(given)); }

  /// The next answer, which stays until `pop`, so that a step can still fail for want of a chunk.
  [[nodiscard]] const call_result* peek_call() const { return peek<call_result>("a call"); }
  [[nodiscard]] const group_result* peek_group(const std::string& label) const {
    const auto* next = peek<group_result>("a group");
    if (next != nullptr && !next->label.empty() && next->label != label) {
      throw history_mismatch{used_, "the journal has '" + next->label + "' in place of '" + label + "'"};
    }
    return next;
  }

  void pop() {
    ++used_;
    if (++next_ == waiting_.size()) {
      waiting_.clear();
      next_ = 0;
    }
  }

  /// Counts an answer that never enters the queue.
  void skip() { ++used_; }

  [[nodiscard]] bool empty() const { return waiting_.empty(); }
  [[nodiscard]] std::size_t used() const { return used_; }

private:
  template <class Expected>
  [[nodiscard]] const Expected* peek(const char* what) const {
    if (empty()) {
      return nullptr;
    }
    const auto* next = std::get_if<Expected>(&waiting_[next_]);
    return next != nullptr
               ? next
               : throw history_mismatch{used_, std::string{"the journal has something else for "} + what};
  }

  std::vector<answer> waiting_;
  std::size_t next_ = 0;
  std::size_t used_ = 0;
};

}  // namespace mkfan
