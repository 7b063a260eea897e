#pragma once

#include "runtime/interpreter/execution.hpp"
#include "runtime/interpreter/fold.hpp"

namespace mkfan {

/// What the gates of a state are asked about.
struct gate_subject {
  const frame& after_deposit;
  const value& result;
  const value& reasoning;  ///< Text, a fan-out's list, or null.
  const fold_origin& origin;
};

/// How a judge answered.
struct judgment {
  tl::expected<judge_choice, reply_fault> choice;
  bool answered = true;  ///< False when no reply came to read: a call failed, or the notes did.
  std::string model;
  std::string reply;
};

/// One question to the judge: which of these neighbouring prose gates is the first to hold? Over results that
/// do not fit, a fold takes notes on the evidence, and the judge decides from those.
class judging {
public:
  using progress = std::variant<call_request, group_request, judgment>;

  /// `batch` has the indexes of the gates.
  [[nodiscard]] progress advance(const state_site& site, const gate_subject& subject,
                                 const std::vector<std::size_t>& batch, answer_queue& answers);

  [[nodiscard]] token_usage usage() const;
  [[nodiscard]] const std::optional<fold>& notes() const { return notes_; }

private:
  [[nodiscard]] std::optional<progress> take_notes(const state_site& site, const gate_subject& subject,
                                                   const std::vector<std::size_t>& batch,
                                                   answer_queue& answers);
  [[nodiscard]] progress ask(const state_site& site, const gate_subject& subject,
                             const std::vector<std::size_t>& batch) const;
  [[nodiscard]] std::optional<judgment> read(const state_site& site, const gate_subject& subject,
                                             std::size_t conditions, const call_result& reply);

  std::optional<fold> notes_;
  bool asked_again_ = false;
  bool reminds_ = false;
  token_usage usage_;
};

/// The state that a task of a judge's fold executes: it shows a part of the list, and the gates of `shared`.
[[nodiscard]] machine_state note_taking_state(const machine_state& judged, const plan& shared);

}  // namespace mkfan
