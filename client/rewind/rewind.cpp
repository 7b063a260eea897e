#include "client/rewind/rewind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/rewind/call_forecast.hpp"
#include "client/rewind/sound_answers.hpp"
#include "client/rewind/spare_collector.hpp"
#include "client/rewind/tool_effects.hpp"
#include "runtime/schedule/cut_watch.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

bool changes_prompts(const run_rules& before, const run_rules& after) {
  return before.program != after.program || before.value_chars != after.value_chars ||
         before.on_overflow != after.on_overflow;
}

void keep_answers(pb::History& history, std::size_t count) {
  const auto kept = static_cast<int>(count);
  history.mutable_answers()->DeleteSubrange(kept, history.answers_size() - kept);
}

/// Once empty replies are kept, one that was asked for again would take the place of the second.
void drop_replaced_blanks(pb::History& history, std::size_t first) {
  for (int at = history.answers_size() - 2; at >= static_cast<int>(first); --at) {
    const pb::Call& call = history.answers(at).call();
    if (call.has_request() && call.request().kind() == pb::RequestId::PRODUCE && trim(call.text()).empty() &&
        call.request().hash() == history.answers(at + 1).call().request().hash()) {
      history.mutable_answers()->DeleteSubrange(at, 1);
    }
  }
}

bool has_failed(const task_record& record) {
  return record.row && record.row->outcome().status() != pb::DONE;
}

/// What a task is to run under from now on.
struct outlook {
  std::shared_ptr<const plan> shared;
  run_rules rules;
  std::optional<std::int64_t> cost_budget;
  bool in_branch = false;
  bool redo_own_failure = true;
};

class planner {
public:
  planner(run_reader& reader, const rewind_request& request, content_writer& writer)
      : reader_{reader}, request_{request}, writer_{writer} {}

  pb::Started replan(const task_record& record, const outlook& ahead);
  [[nodiscard]] std::uint64_t redone() const { return redone_; }
  [[nodiscard]] std::uint64_t expected_calls() const { return calls_ + spares_.expected_calls(); }

private:
  [[nodiscard]] bool is_chosen(std::string_view error) const;
  [[nodiscard]] bool hides_chosen(group_view& group);
  [[nodiscard]] bool hides_chosen(group_view& group, const pb::Row& row);
  [[nodiscard]] bool hides_cut(const pb::Answer& answer);
  [[nodiscard]] bool hides_cut(const task_record& record);
  [[nodiscard]] bool fit(const task_record& record, const outlook& ahead, pb::History& history,
                         bool is_innermost);
  [[nodiscard]] std::size_t first_to_change(const task_record& record, const outlook& ahead);
  [[nodiscard]] bool amend(const task_record& record, const outlook& ahead, pb::History& history,
                           bool is_innermost);
  void refuse_repeats(const task_record& record, std::size_t first_dropped);
  [[nodiscard]] pb::Reopening reopen(group_view& group, const group_request& opening, bool redo_own_failure);
  [[nodiscard]] pb::Seed seed(group_view& group, std::uint64_t index, const outlook& ahead);

  run_reader& reader_;
  const rewind_request& request_;
  content_writer& writer_;
  std::uint64_t missed_cuts_ = reader_.state().missed_cuts();
  spare_collector spares_{reader_, writer_, request_.rules,
                          [this](std::string_view error) { return is_chosen(error); }};
  std::uint64_t redone_ = 0;
  std::uint64_t calls_ = 0;
};

bool planner::is_chosen(std::string_view error) const {
  return request_.redo_failures && (error.find(request_.only_cause) != std::string_view::npos ||
                                    cause_of(error).find(request_.only_cause) != std::string::npos);
}

/// Whether one of the group's branches, or one below them, is to be redone.
bool planner::hides_chosen(group_view& group) {
  if (!request_.redo_failures || group.header().tally().failures() == 0) {
    return false;
  }
  bool found = request_.only_cause.empty();
  if (!found) {
    group.for_each_troubled([&](const pb::Row& row) {
      const bool failed = is_failure(group.header(), row.outcome());
      found = found || (failed && is_chosen(row.outcome().error())) || hides_chosen(group, row);
    });
  }
  return found;
}

bool planner::hides_chosen(group_view& group, const pb::Row& row) {
  if (!request_.redo_failures || row.below().failures() == 0) {
    return false;
  }
  std::vector<group_view> below = reader_.children(reader_.task(group, row.index()));
  return std::any_of(below.begin(), below.end(), [&](group_view& each) { return hides_chosen(each); });
}

/// Whether it is, or holds, a reply that was taken for whole before its server was found to cut prompts.
bool planner::hides_cut(const pb::Answer& answer) {
  if (missed_cuts_ == 0) {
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
    found = hides_cut(reader_.task(group, index));
  }
  return found;
}

bool planner::hides_cut(const task_record& record) {
  return std::ranges::any_of(record.past.history().answers(),
                             [&](const pb::Answer& each) { return hides_cut(each); });
}

/// How many answers stay as they are.
std::size_t planner::first_to_change(const task_record& record, const outlook& ahead) {
  const auto& answers = record.past.history().answers();
  for (int i = 0; i < answers.size(); ++i) {
    if (hides_cut(answers[i])) {
      return static_cast<std::size_t>(i);
    }
    if (answers[i].group().tally().failures() > 0) {
      if (group_view group{answers[i].group(), reader_.content()}; hides_chosen(group)) {
        return static_cast<std::size_t>(i);
      }
    }
  }
  const auto all = static_cast<std::size_t>(answers.size());
  if (!has_failed(record) || !ahead.redo_own_failure) {
    return all;
  }
  const bool is_corrected = ahead.in_branch && record.shared->rules.program != ahead.rules.program;
  if (const auto sound =
          is_corrected ? std::nullopt : sound_answers(record, ahead.rules, reader_.content())) {
    return *sound;
  }
  // A branch whose replies were its undoing needs new ones. Elsewhere, a new budget or answer is the cure.
  return ahead.in_branch ? 0 : all;
}

pb::Started planner::replan(const task_record& record, const outlook& ahead) {
  const auto& answers = record.past.history().answers();
  const std::size_t kept = first_to_change(record, ahead);
  const bool is_cut = kept < static_cast<std::size_t>(answers.size());
  std::optional<group_view> child;
  if (is_cut && answers[static_cast<int>(kept)].has_group()) {
    child.emplace(answers[static_cast<int>(kept)].group(), reader_.content());
  } else if (const open_group* open = is_cut ? nullptr : reader_.state().find(record.past.child())) {
    child.emplace(*open, reader_.content());
  }
  const bool starts_over = has_failed(record) && ahead.in_branch && kept == 0 &&
                           !(child && (ends_its_parent(child->header()) || hides_chosen(*child)));
  if (starts_over) {
    child.reset();
  }

  pb::Started redo;
  redo.set_index(record.index);
  redo.set_fresh(record.past.fresh() || (has_failed(record) && ahead.in_branch));
  pb::History& history = *redo.mutable_history() = record.past.history();
  keep_answers(history, kept);
  const bool is_innermost = !ahead.in_branch && !(child && child->header().kind() == pb::CALL);
  const bool turn_is_intact = fit(record, ahead, history, is_innermost);
  if (!turn_is_intact && child && child->header().kind() == pb::FOLD) {
    child.reset();
  }
  const auto left = static_cast<std::size_t>(history.answers_size());
  if (left == kept && !is_cut) {
    redo.set_intent(record.past.intent());
    *redo.mutable_next() = record.past.next();
  }
  refuse_repeats(record, left + (child && left == kept ? 1 : 0));
  if (child && left == kept) {
    const task_replay replayed{record, ahead.shared, history, reader_.content()};
    const auto* opening = std::get_if<group_request>(&replayed.next());
    if (opening != nullptr && opening->label == child->header().label() &&
        opening->width == child->header().width()) {
      *redo.mutable_next() = reopen(*child, *opening, ahead.redo_own_failure);
    }
  }
  if (missed_cuts_ == 0) {  // Otherwise a spare could be one of those replies.
    if (is_cut && child) {
      spares_.collect(record, ahead.in_branch, static_cast<int>(kept) + 1, redo);
    }
    carry_spares(record.past, redo);
  }
  return redo;
}

/// Amends the history, and drops the answers to requests that the new rules no longer lead to. Returns as
/// `amend` does.
bool planner::fit(const task_record& record, const outlook& ahead, pb::History& history, bool is_innermost) {
  for (;;) {
    const bool intact = amend(record, ahead, history, is_innermost);
    const std::optional<std::size_t> fitting =
        history.answers().empty()
            ? std::nullopt
            : task_replay{record, ahead.shared, history, reader_.content()}.mismatch_at();
    if (!fitting) {
      return intact;
    }
    *history.mutable_amendments() = record.past.history().amendments();
    keep_answers(history, std::min(*fitting, static_cast<std::size_t>(history.answers_size()) - 1));
  }
}

/// Makes the past replay under the rules that it ran by, and the rest under the new ones. False if the
/// current state's prompts change, in which case its answers so far are dropped, all but a fan-out or a call.
bool planner::amend(const task_record& record, const outlook& ahead, pb::History& history,
                    bool is_innermost) {
  const task_replay replayed{record, record.shared, history, reader_.content()};
  if (replayed.mismatch_at() && !request_.force) {
    throw input_error{
        {.code = "history-mismatch",
         .message = fmt::format("{}: {}", record.name.empty() ? "the top machine" : record.name,
                                std::get<outcome>(replayed.next()).hint.text),
         .remedy = "use the mkfan that wrote the run, or add --force to buy the rest of that task again"}};
  }
  const machine_run* machine = replayed.machine();
  const run_rules& before = machine != nullptr ? machine->rules() : record.shared->rules;
  const bool intact = !changes_prompts(before, ahead.rules);
  if (ahead.rules.keep_empty && !before.keep_empty) {
    drop_replaced_blanks(history, machine != nullptr ? machine->answers_before_turn() : 0);
  }
  if (machine == nullptr) {
    keep_answers(history, intact ? static_cast<std::size_t>(history.answers_size()) : 0);
    return intact;
  }
  if (const auto first = static_cast<int>(machine->answers_before_turn());
      !intact && first < history.answers_size()) {
    const pb::PlanKind kind = history.answers(first).group().kind();
    keep_answers(history, machine->answers_before_turn() + (kind == pb::FAN_OUT || kind == pb::CALL ? 1 : 0));
  }
  amendment change{.turn = machine->turn(), .rules = ahead.rules, .cost_budget = ahead.cost_budget};
  if (is_innermost) {
    change.inputs = request_.inputs;
    change.answers_question = !request_.inputs.empty() || request_.force;
    if (!change.inputs.empty() && machine->inside_state()) {
      throw input_error{{.code = "set-inside-state",
                         .message = fmt::format("--set cannot reach a run that goes on inside state '{}'",
                                                machine->current().state),
                         .remedy = "leave it out, or start a new run with --cache"}};
    }
    if (const auto& asked = machine->current().waiting_for; asked && !change.answers_question) {
      throw input_error{
          {.code = "answer-needed",
           .message = "the run is waiting for an answer" + (asked->ask ? " to: " + *asked->ask : ""),
           .remedy = fmt::format("give it with --set {}=TEXT, or go on without one with --force",
                                 asked->reply_to)}};
    }
  }
  std::vector<amendment> changes = decode_amendments(history);
  std::erase_if(changes, [&](const amendment& each) { return each.turn > change.turn; });
  if (changes.empty() || changes.front().turn > 0) {
    changes.insert(changes.begin(),
                   {.rules = record.shared->rules, .cost_budget = record.shared->cost_budget});
  }
  changes.push_back(std::move(change));
  history.clear_amendments();
  for (const amendment& each : changes) {
    *history.add_amendments() = encode_amendment(each);
  }
  return intact;
}

void planner::refuse_repeats(const task_record& record, std::size_t first_dropped) {
  if (request_.force) {
    return;
  }
  if (const std::string tool = effectful_tool_from(record, first_dropped, reader_); !tool.empty()) {
    throw input_error{
        {.code = "would-repeat-effect",
         .message = fmt::format("{} would run the tool '{}' again, and it has had its effect",
                                record.name.empty() ? "the top machine" : record.name, tool),
         .remedy = "add --force if that does no harm, or declare the tool `effect: read` if it has none"}};
  }
}

pb::Reopening planner::reopen(group_view& group, const group_request& opening, bool redo_own_failure) {
  const plan& shared = opening.shared;
  const outlook ahead{std::make_shared<const plan>(shared), shared.rules, shared.cost_budget,
                      shared.in_branch || shared.kind == plan_kind::fan_out, redo_own_failure};
  chunk_writer seeds{writer_.blobs()};
  std::uint64_t usual = 0;
  for (std::uint64_t index = 0; index < opening.width; ++index) {
    const pb::Seed planned = seed(group, index, ahead);
    if (!planned.has_kept() && !planned.redo().has_next()) {
      usual = usual != 0 ? usual : usual_calls(reader_, group);
      calls_ += usual - std::min<std::uint64_t>(usual - 1, planned.redo().history().answers_size());
    }
    seeds.add(planned.SerializeAsString());
    writer_.flush();
  }
  pb::Reopening next;
  next.set_label(opening.label);
  next.set_width(opening.width);
  *next.mutable_seeds() = std::move(seeds).finish();
  writer_.flush();
  return next;
}

pb::Seed planner::seed(group_view& group, std::uint64_t index, const outlook& ahead) {
  const pb::Group& header = group.header();
  pb::Seed planned;
  std::optional<pb::Row> row = group.whole_row(index);
  if (!row) {
    if (group.started(index)) {
      *planned.mutable_redo() = replan(reader_.task(group, index), ahead);
    }
    return planned;
  }
  const bool is_branch = header.kind() == pb::FAN_OUT;
  outlook own = ahead;
  own.redo_own_failure = is_branch ? is_failure(header, row->outcome()) && is_chosen(row->outcome().error())
                                   : row->outcome().status() != pb::DONE && ahead.redo_own_failure;
  redone_ += own.redo_own_failure && is_branch ? 1 : 0;
  if (own.redo_own_failure || hides_chosen(group, *row) ||
      (missed_cuts_ > 0 && hides_cut(reader_.task(group, index)))) {
    *planned.mutable_redo() = replan(reader_.task(group, index), own);
  } else {
    if (row->origin() == 0) {
      row->set_origin(header.id());
      row->set_origin_opened_at(header.opened_at());
    }
    *planned.mutable_kept() = *std::move(row);
  }
  return planned;
}

}  // namespace

rewind_plan plan_rewind(run_reader& reader, const rewind_request& request, content_writer& content) {
  group_view before = reader.root();
  const task_record top = reader.task(before, 0);
  planner planning{reader, request, content};
  pb::Seed seed;
  *seed.mutable_redo() = planning.replan(top, {top.shared, request.rules, request.cost_budget});
  chunk_writer seeds{content.blobs()};
  seeds.add(seed.SerializeAsString());

  rewind_plan planned{.redone = planning.redone(), .expected_calls = planning.expected_calls()};
  planned.root.set_id(reader.head().last_group() + 1);
  planned.root.set_width(1);
  *planned.root.mutable_plan() = before.header().plan();
  *planned.root.mutable_seeds() = std::move(seeds).finish();
  content.flush();
  return planned;
}

}  // namespace mkfan
