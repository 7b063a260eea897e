#pragma once

#include "runtime/interpreter/judging.hpp"

namespace mkfan {

struct gate_verdict {
  std::optional<std::size_t> fired;  ///< The index of the gate.
  std::string error;                 ///< Why none fired.
  advice hint;
  bool records_step = true;  ///< False when a hook or the judge could not answer at all.
};

/// One scan over a state's gates, in order, asking hooks and the judge as it reaches them.
class gate_scan {
public:
  using progress = std::variant<call_request, group_request, gate_verdict>;

  [[nodiscard]] progress advance(const state_site& site, const gate_subject& subject, answer_queue& answers);

  /// The step's fields that tell how the gate was chosen.
  [[nodiscard]] const value_map& marks() const { return marks_; }
  /// What the run's warnings are to say of it.
  [[nodiscard]] const key_set& notes() const { return notes_; }
  [[nodiscard]] bool consulted_judge() const { return consulted_judge_; }
  [[nodiscard]] token_usage usage() const { return usage_; }
  [[nodiscard]] std::size_t items_read() const { return judge_.notes() ? judge_.notes()->items_read() : 0; }

private:
  /// Each gives nothing when the scan goes on to a later gate.
  [[nodiscard]] std::optional<progress> ask_hook(const state_site& site, const gate_subject& subject,
                                                 answer_queue& answers);
  [[nodiscard]] std::optional<progress> ask_judge(const state_site& site, const gate_subject& subject,
                                                  answer_queue& answers);
  [[nodiscard]] gate_verdict undecided(const state_site& site, const judgment& given);
  [[nodiscard]] gate_verdict fire(std::size_t index, std::string_view via);

  std::vector<std::size_t> eligible_;
  std::size_t next_ = 0;  ///< Into `eligible_`.
  judging judge_;
  value_map marks_;
  key_set notes_;
  std::int64_t nones_ = 0;
  bool consulted_judge_ = false;
  token_usage usage_;
};

}  // namespace mkfan
