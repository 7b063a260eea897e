#include "client/rewind/rewind.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "client/inspect/task_replay.hpp"
#include "client/rewind/history_amender.hpp"
#include "client/rewind/sound_answers.hpp"
#include "client/rewind/spare_collector.hpp"
#include "client/rewind/tool_effects.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

/// The place in a task's history to which it goes back.
struct rewind_point {
  std::size_t kept = 0;             ///< How many answers come before it.
  bool is_at_end = false;           ///< The history has no answer after it.
  std::optional<group_view> child;  ///< The group that the task opened there, if its work may be kept.
};

/// Walks down from the top task. `replan` takes one task back, `reopen` plans the group that it then opens
/// again, and `seed` keeps each task of that group, or has it replanned in turn.
class planner {
public:
  planner(run_reader& reader, const rewind_request& request, content_writer& writer)
      : reader_{reader}, request_{request}, writer_{writer} {}

  [[nodiscard]] pb::Started replan(const task_record& record, const task_setting& setting);
  [[nodiscard]] std::uint64_t redone() const { return redone_ + spares_.redone(); }

private:
  [[nodiscard]] rewind_point find_point(const task_record& record, const task_setting& setting);
  void refuse_repeats(const task_record& record, std::size_t first_dropped);
  void add_reopening(const task_record& record, const task_setting& setting, group_view& child,
                     pb::Started& redo);
  void add_spares(const task_record& record, const task_setting& setting, const rewind_point& point,
                  pb::Started& redo);
  [[nodiscard]] pb::Reopening reopen(group_view& group, const group_request& opening, bool redo_own_failure);
  [[nodiscard]] pb::Seed seed(group_view& group, std::uint64_t index, const task_setting& setting);

  run_reader& reader_;
  const rewind_request& request_;
  content_writer& writer_;
  redo_selector selector_{reader_, request_};
  history_amender amender_{request_, reader_.content()};
  spare_collector spares_{reader_, writer_, request_.rules, selector_};
  std::uint64_t redone_ = 0;
};

bool has_child(const rewind_point& point, pb::PlanKind kind) {
  return point.child && point.child->header().kind() == kind;
}

pb::Started planner::replan(const task_record& record, const task_setting& setting) {
  rewind_point point = find_point(record, setting);
  const bool takes_inputs = !setting.in_branch && !has_child(point, pb::CALL);
  amended_history amended = amender_.amend(record, setting, point.kept, takes_inputs);
  if (amended.changes_prompts && has_child(point, pb::FOLD)) {
    point.child.reset();
  }

  pb::Started redo;
  redo.set_index(record.index);
  redo.set_fresh(record.past.fresh() || (has_failed(record) && setting.in_branch));
  *redo.mutable_history() = std::move(amended.history);
  const auto left = static_cast<std::size_t>(redo.history().answers_size());
  const bool reaches_point = left == point.kept;  // New rules may have taken it further back.
  if (reaches_point && point.is_at_end) {
    redo.set_intent(record.past.intent());
    *redo.mutable_next() = record.past.next();
  }
  if (reaches_point && point.child) {
    refuse_repeats(record, left + 1);
    add_reopening(record, setting, *point.child, redo);
  } else {
    refuse_repeats(record, left);
  }
  add_spares(record, setting, point, redo);
  return redo;
}

rewind_point planner::find_point(const task_record& record, const task_setting& setting) {
  const auto& answers = record.past.history().answers();
  rewind_point point{.kept = selector_.answers_to_keep(record, setting)};
  point.is_at_end = point.kept >= static_cast<std::size_t>(answers.size());
  if (point.is_at_end) {
    if (const open_group* open = reader_.state().find(record.past.child())) {
      point.child.emplace(*open, reader_.content());
    }
  } else if (const pb::Answer& next = answers[static_cast<int>(point.kept)]; next.has_group()) {
    point.child.emplace(next.group(), reader_.content());
  }
  // A failed branch that starts over keeps its first group only if the fault lies in there.
  const bool starts_over = has_failed(record) && setting.in_branch && point.kept == 0;
  if (starts_over && point.child && !ends_its_parent(point.child->header()) &&
      !selector_.holds_chosen(*point.child)) {
    point.child.reset();
  }
  return point;
}

void planner::refuse_repeats(const task_record& record, std::size_t first_dropped) {
  if (request_.force) {
    return;
  }
  if (const std::string tool = effectful_tool_from(record, first_dropped, reader_); !tool.empty()) {
    throw input_error{{.code = "would-repeat-effect",
                       .message = fmt::format("{} would run the tool '{}' again, and it has had its effect",
                                              record.name.empty() ? "the top machine" : record.name, tool),
                       .remedy = advise("would-repeat-effect")}};
  }
}

/// Plans `child` again, if the task still opens such a group after the history in `redo`.
void planner::add_reopening(const task_record& record, const task_setting& setting, group_view& child,
                            pb::Started& redo) {
  const task_replay replayed{record, setting.shared, redo.history(), reader_.content()};
  const auto* opening = std::get_if<group_request>(&replayed.next());
  if (opening != nullptr && opening->label == child.header().label() &&
      opening->width == child.header().width()) {
    *redo.mutable_next() = reopen(child, *opening, setting.redo_own_failure);
  }
}

void planner::add_spares(const task_record& record, const task_setting& setting, const rewind_point& point,
                         pb::Started& redo) {
  if (setting.rules.program != record.shared->rules.program) {  // A corrected machine may ask the same again.
    const auto& answers = record.past.history().answers();
    for (int at = redo.history().answers_size(); at < answers.size(); ++at) {
      if (answers[at].call().request().kind() == pb::RequestId::PERSON) {
        *redo.add_spares() = answers[at].call();
      }
    }
  }
  if (selector_.run_has_missed_cuts()) {
    for (const pb::Call& spare : record.past.spares()) {
      if (spare.request().kind() == pb::RequestId::PERSON) {  // Any other could be one of those replies.
        *redo.add_spares() = spare;
      }
    }
    return;
  }
  if (!point.is_at_end && point.child) {
    spares_.collect(record, setting.in_branch, static_cast<int>(point.kept) + 1, redo);
  }
  carry_spares(record.past, redo);
}

pb::Reopening planner::reopen(group_view& group, const group_request& opening, bool redo_own_failure) {
  const plan& shared = opening.shared;
  const task_setting setting{std::make_shared<const plan>(shared), shared.rules, shared.cost_budget,
                             shared.in_branch || shared.kind == plan_kind::fan_out, redo_own_failure};
  chunk_writer seeds{writer_.blobs()};
  for (std::uint64_t index = 0; index < opening.width; ++index) {
    seeds.add(seed(group, index, setting).SerializeAsString());
    writer_.flush();
  }
  pb::Reopening next;
  next.set_label(opening.label);
  next.set_width(opening.width);
  *next.mutable_seeds() = std::move(seeds).finish();
  writer_.flush();
  return next;
}

pb::Seed planner::seed(group_view& group, std::uint64_t index, const task_setting& setting) {
  const pb::Group& header = group.header();
  pb::Seed planned;
  std::optional<pb::Row> row = group.whole_row(index);
  if (!row) {
    if (reader_.started(group, index)) {
      *planned.mutable_redo() = replan(reader_.task(group, index), setting);
    }
    return planned;
  }
  task_setting own = setting;
  if (header.kind() == pb::FAN_OUT) {
    own.redo_own_failure = is_failure(header, row->outcome()) && selector_.is_chosen(row->outcome().error());
    redone_ += own.redo_own_failure ? 1 : 0;
  } else if (header.kind() == pb::TRIAL) {
    own.redo_own_failure = false;  // Its row is escalated instead.
  } else {                         // A callee or a part of a fold is redone when its parent is.
    own.redo_own_failure = row->outcome().status() != pb::DONE && setting.redo_own_failure;
  }
  if (own.redo_own_failure || selector_.holds_redo(group, *row)) {
    *planned.mutable_redo() = replan(reader_.task(group, index), own);
    return planned;
  }
  if (row->origin() == 0) {
    row->set_origin(header.id());
    row->set_origin_opened_at(header.opened_at());
  }
  *planned.mutable_kept() = *std::move(row);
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

  rewind_plan planned{.redone = planning.redone()};
  planned.root.set_id(reader.head().last_group() + 1);
  planned.root.set_width(1);
  *planned.root.mutable_plan() = before.header().plan();
  *planned.root.mutable_seeds() = std::move(seeds).finish();
  content.flush();
  return planned;
}

void require_chosen_failure(const rewind_plan& planned, const rewind_request& request,
                            const run_reader& reader) {
  if (request.redo_failures && planned.redone == 0 && !request.only.text.empty()) {
    throw input_error{{.code = "no-such-failure",
                       .message = fmt::format("no failed branch has '{}' in its error", request.only.text),
                       .remedy = advise("list-causes", {{"run", reader.id()}})}};
  }
}

}  // namespace mkfan
