#include "client/rewind/redo_selector.hpp"

#include <algorithm>

#include "client/rewind/sound_answers.hpp"
#include "runtime/schedule/cut_watch.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {

bool redo_selector::is_chosen(std::string_view error) const {
  const auto matches = [&only = request_.only](std::string_view text) {
    return only.is_whole ? text == only.text : text.find(only.text) != std::string_view::npos;
  };
  return request_.redo_failures && (matches(error) || matches(cause_of(error)));
}

bool redo_selector::holds_chosen(group_view& group) {
  if (!request_.redo_failures || group.header().tally().failures() == 0) {
    return false;
  }
  bool found = request_.only.text.empty();
  if (!found) {
    group.for_each_troubled([&](const pb::Row& row) {
      const bool failed = is_failure(group.header(), row.outcome());
      found = found || (failed && is_chosen(row.outcome().error())) || has_chosen_below(group, row);
    });
  }
  return found;
}

bool redo_selector::has_chosen_below(group_view& group, const pb::Row& row) {
  if (!request_.redo_failures || row.below().failures() == 0) {
    return false;
  }
  std::vector<group_view> below = reader_.children(reader_.task(group, row.index()));
  return std::any_of(below.begin(), below.end(), [&](group_view& each) { return holds_chosen(each); });
}

bool redo_selector::holds_redo(group_view& group, const pb::Row& row) {
  return has_chosen_below(group, row) ||
         (has_missed_cuts_ && holds_missed_cut(reader_.task(group, row.index())));
}

bool redo_selector::holds_missed_cut(const pb::Answer& answer) {
  if (!has_missed_cuts_) {
    return false;
  }
  if (const pb::Call& call = answer.call(); answer.has_call()) {
    return call.status() == pb::Call::OK && !call.doubted() &&
           std::ranges::any_of(reader_.state().money().remnants(), [&](const pb::Remnant& each) {
             return each.model() == call.model() &&
                    remnant{each.tokens(), each.play()}.matches(call.input_tokens());
           });
  }
  group_view group{answer.group(), reader_.content()};
  bool found = false;
  for (std::uint64_t index = 0; !found && index < group.header().width(); ++index) {
    found = holds_missed_cut(reader_.task(group, index));
  }
  return found;
}

bool redo_selector::holds_missed_cut(const task_record& record) {
  return std::ranges::any_of(record.past.history().answers(),
                             [&](const pb::Answer& each) { return holds_missed_cut(each); });
}

std::size_t redo_selector::answers_to_keep(const task_record& record, const task_setting& setting) {
  std::size_t kept = 0;
  for (const pb::Answer& answer : record.past.history().answers()) {
    if (holds_missed_cut(answer)) {
      return kept;
    }
    if (answer.group().tally().failures() > 0) {
      if (group_view group{answer.group(), reader_.content()}; holds_chosen(group)) {
        return kept;
      }
    }
    ++kept;
  }
  return has_failed(record) && setting.redo_own_failure ? answers_before_failure(record, setting) : kept;
}

std::size_t redo_selector::answers_before_failure(const task_record& failed, const task_setting& setting) {
  if (setting.in_branch && failed.shared->rules.program != setting.rules.program) {
    return 0;  // The machine has been corrected.
  }
  // A branch that its replies made fail needs new ones. Elsewhere, a new budget or answer is the remedy.
  const auto all = static_cast<std::size_t>(failed.past.history().answers_size());
  return sound_answers(failed, setting.rules, reader_.content()).value_or(setting.in_branch ? 0 : all);
}

}  // namespace mkfan
