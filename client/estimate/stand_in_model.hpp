#pragma once

#include <set>

#include "client/estimate/list_memo.hpp"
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
  bool uses_catalogue = false;
  saving_chances chances;
  std::map<std::string, std::string> misfits;  ///< By state, a warning about its model's context window.
};

/// The group that a task is one of.
struct siblings {
  bool in_fan_out = false;
  double in_run = 1;          ///< Tasks like it, in this group and in those of the branches around it.
  std::size_t width = 1;      ///< Of this group, without the rows that are merged with another.
  std::size_t row_bytes = 0;  ///< That its state reads of its item.
};

/// Every answer that a judge or a hook could give; empty for any other call.
[[nodiscard]] std::vector<std::string> possible_verdicts(const call_request& call);

/// Answers in place of the models and tools, always as briefly or always as fully as they could.
class stand_in_model {
public:
  stand_in_model(const estimate_request& asked, bound end, list_memo& lists)
      : asked_{asked}, rates_{asked, end}, lists_{lists}, chunks_{lists.chunks()} {}

  /// For a call with no `possible_verdicts`, made by a task of `shared` that runs the machine `inside`, if
  /// any.
  [[nodiscard]] std::pair<call_result, demand> answer_call(const call_request& call, const plan& shared,
                                                           const machine_run* inside);
  [[nodiscard]] demand judging(const call_request& judge, const std::string& machine_name);

  /// Until then, every list is made of the inputs alone.
  [[nodiscard]] bool has_stood_in() const { return has_stood_in_; }

  model_notes notes;
  siblings group;  ///< Of the task that is being answered.

private:
  [[nodiscard]] call_result answer_tool(const tool_call& call, const machine& owner,
                                        const machine_state& state, const machine_run* inside);
  [[nodiscard]] demand demand_of(const call_request& call, const machine& owner, bool is_whole_task);
  [[nodiscard]] std::size_t list_items(const machine& owner, const machine_run* inside) const;
  void note_call(const model_call& call);
  void note_window(const model_request& model, const std::string& state, const company& among);
  [[nodiscard]] std::size_t shared_bytes(const model_request& model, const machine_state& state,
                                         bool is_whole_task);

  const estimate_request& asked_;
  tariff rates_;
  list_memo& lists_;
  chunk_source& chunks_;
  bool has_stood_in_ = false;
};

}  // namespace mkfan
