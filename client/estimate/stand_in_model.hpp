#pragma once

#include <set>

#include "client/estimate/stand_in_list.hpp"
#include "client/estimate/tariff.hpp"
#include "runtime/interpreter/machine_run.hpp"

namespace mkfan {

/// What the calls so far rested on, which their figures do not show.
struct model_notes {
  std::set<std::string> unpriced;  ///< Models.
  std::int64_t longest_reply = 0;  ///< In tokens.
  std::size_t longest_list = 0;
  bool guessed_lists = false;
  std::string overflow;  ///< Why a prompt could not be folded.
};

/// Every answer that a judge or a hook could give; empty for any other call.
[[nodiscard]] std::vector<std::string> possible_verdicts(const call_request& call);

/// Answers in place of the models and tools, always as briefly or always as fully as they could.
class stand_in_model {
public:
  stand_in_model(const estimate_request& asked, bound end, chunk_source& chunks)
      : asked_{asked}, rates_{asked, end}, chunks_{chunks} {}

  /// For a call with no `possible_verdicts`, made by a task of `shared` that runs the machine `inside`, if
  /// any.
  [[nodiscard]] std::pair<call_result, demand> answer_call(const call_request& call, const plan& shared,
                                                           const machine_run* inside);
  [[nodiscard]] demand judging(const call_request& judge, const std::string& machine_name);

  model_notes notes;

private:
  [[nodiscard]] call_result answer_tool(const tool_call& call, const machine& owner,
                                        const machine_state& state, const machine_run* inside);
  [[nodiscard]] demand demand_of(const call_request& call, const machine& owner);
  [[nodiscard]] std::size_t list_items(const machine& owner, const machine_run* inside) const;
  void note_call(const model_call& call);

  const estimate_request& asked_;
  tariff rates_;
  chunk_source& chunks_;
  bool has_stood_in_ = false;  ///< From then on, a list may hold stand-ins.
};

}  // namespace mkfan
