#pragma once

#include <map>

#include "runtime/interpreter/requests.hpp"
#include "runtime/interpreter/site.hpp"

namespace mkfan {

inline constexpr const char* cheap_label = "~cheap";
inline constexpr const char* sample_label = "~sample";

[[nodiscard]] inline bool is_plain_over(const machine_state& state) {
  return state.kind == state_kind::generative && state.over;
}

/// A machine's part in a fan-out under an agreement: it opens the trials, and finds the cutoff. It holds no
/// more than the sample.
class agreement_run {
public:
  /// Takes the answers of the trials, and says whether both have come.
  [[nodiscard]] bool take_trials(const state_site& site, answer_queue& answers);
  /// The next trial before `fan_out`; after them, `fan_out` with what they showed.
  /// After `missing_chunk`, another call goes on where this one was.
  [[nodiscard]] group_request next_group(const state_site& site, group_request fan_out);
  [[nodiscard]] std::size_t items_read() const { return compared_; }

private:
  struct class_count {
    std::size_t sampled = 0;
    std::size_t agreed = 0;
  };

  void compare_sample(const agreement_terms& terms, chunk_source& chunks);
  [[nodiscard]] value classes() const;

  value cheap_answers_;
  value sample_answers_;
  std::vector<std::uint64_t> sampled_;
  std::size_t compared_ = 0;
  std::vector<confidence_rank> disagreements_;
  std::map<std::string, class_count> classes_;  ///< By the dear answer.
};

}  // namespace mkfan
