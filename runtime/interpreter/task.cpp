#include "runtime/interpreter/task.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/interpreter/probe.hpp"
#include "runtime/interpreter/restored_results.hpp"
#include "runtime/interpreter/sharing.hpp"
#include "runtime/value/failed_row.hpp"

namespace mkfan {
namespace {

/// The inputs of a callee that carry nothing of the caller's tainted keys.
key_set trusted_inputs(const machine_state& state, const key_set& tainted) {
  const auto is_tainted = [&](const placeholder& name) { return tainted.contains(name.root()); };
  key_set trusted;
  for (const auto& [key, literal, text] : state.input) {
    if (!text || std::none_of(text->placeholders.begin(), text->placeholders.end(), is_tainted)) {
      trusted.insert(key);
    }
  }
  return trusted;
}

}  // namespace

task::task(std::shared_ptr<const plan> shared, std::size_t index, value item,
           std::vector<amendment> amendments)
    : plan_{std::move(shared)}, index_{index}, item_{std::move(item)}, amendments_{std::move(amendments)} {}

request task::advance(content_source& content, const call_observer& observe) {
  try {
    return replay(content, observe);
  } catch (missing_chunk& missing) {
    const std::size_t items_read = machine_ ? machine_->items_read() : reduction_.items_read();
    return need_chunk{std::move(missing.hash), std::exchange(items_read_, items_read) == items_read};
  }
}

/// Takes stored answers for as long as their requests are known or not needed, and otherwise steps to the
/// next request. A group's is never needed, which spares cutting a whole list again.
request task::replay(content_source& content, const call_observer& observe) {
  const auto needs_request = [&](const stored_answer& stored) {
    return stored.request || (observe && std::holds_alternative<call_result>(stored.content));
  };
  for (;;) {
    const stored_answer* stored = next_answer_ < history_.size() ? &history_[next_answer_] : nullptr;
    const edition wanted = stored != nullptr ? stored->made_under : edition::current;
    in_force_ = in_force_.value_or(wanted);
    if (stored != nullptr && in_force_ == wanted && (asked_ || !needs_request(*stored))) {
      take_next_answer();
      continue;
    }
    request next = step(content);
    complete(next);
    if (const auto* ended = std::get_if<outcome>(&next)) {
      // A lower budget can halt a task before answers that a later `resume` will use.
      if (ended->status == run_status::done && (stored != nullptr || !answers_.empty())) {
        throw history_mismatch{answers_.used(), "the journal goes on after the task's end"};
      }
      return next;
    }
    // The rules change between an answer and the next request, which is then made anew.
    if (std::exchange(in_force_, wanted) != wanted) {
      continue;
    }
    auto* call = std::get_if<call_request>(&next);
    if (call != nullptr) {
      asked_ = call->id = identify(*call);
    }
    if (stored == nullptr) {
      return next;
    }
    if (call == nullptr) {
      throw history_mismatch{answers_.used(), "the journal has a call in place of a group"};
    }
    if (observe && stored->request.value_or(call->id) == call->id) {
      observe(std::move(*call), answers_.used());
    }
  }
}

void task::take_next_answer() {
  stored_answer& stored = history_[next_answer_];
  if (stored.request && stored.request != asked_) {
    const bool same_place = stored.request->kind == asked_->kind && stored.request->state == asked_->state;
    throw history_mismatch{answers_.used(),
                           same_place ? describe(*asked_) + " was asked something else than it is now"
                                      : fmt::format("the journal has an answer to {} in place of {}",
                                                    describe(*stored.request), describe(*asked_))};
  }
  if (auto* reply = std::get_if<call_result>(&stored.content); reply != nullptr && doubted_) {
    answers_.push(resolve_doubt(*std::exchange(doubted_, {}), std::move(*reply)));
  } else if (reply != nullptr && reply->doubted) {
    doubted_ = std::move(*reply);
    answers_.skip();
  } else {
    answers_.push(std::move(stored.content));
  }
  asked_.reset();
  if (++next_answer_ == history_.size()) {
    history_.clear();
    next_answer_ = 0;
  }
}

/// Adds what only the task knows.
void task::complete(request& next) {
  if (auto* call = std::get_if<call_request>(&next)) {
    if (auto* model = std::get_if<model_request>(&call->what)) {
      model->variant += lineage_;
      model->opens_a_row = plan_->kind == plan_kind::fan_out && !machine_ && answers_.used() == 0 &&
                           (!plan_->rules.agreement || plan_->agreement.pass == agreement_pass::cheap);
      if (doubted_) {
        make_probe(*model, *doubted_);
      }
    }
  } else if (auto* opening = std::get_if<group_request>(&next)) {
    opening->shared.lineage.insert(0, lineage_);
  } else if (auto* ended = std::get_if<outcome>(&next)) {
    ended->input_cuts = std::move(of_input_.input_cuts);
    ended->notes.merge(of_input_.notes);
    if (plan_->kind == plan_kind::fan_out && !plan_->agreement.is_trial()) {
      ended->result =
          ended->status == run_status::done ? good_row(std::move(ended->result)) : failed_row(ended->error);
    }
  }
}

task task::fork() const {
  task copy{plan_, index_, item_, amendments_};
  copy.history_ = history_;
  copy.next_answer_ = next_answer_;
  copy.in_force_ = in_force_;
  copy.asked_ = asked_;
  copy.doubted_ = doubted_;
  copy.answers_ = answers_;
  copy.reduction_ = reduction_;
  copy.agreed_ = agreed_;
  copy.machine_ = machine_ ? std::make_unique<machine_run>(*machine_) : nullptr;
  copy.lineage_ = lineage_;
  copy.of_input_ = of_input_;
  copy.items_read_ = items_read_;
  return copy;
}

request task::step(content_source& content) {
  if (machine_) {
    return machine_->advance(content, answers_, *in_force_);
  }
  const std::shared_ptr<const program> code = content.load_program(plan_->rules.program);
  const machine* owner = code->find_machine(plan_->machine);
  if (owner != nullptr && plan_->kind == plan_kind::top) {
    start_machine(*owner, plan_->context, {}, {}, content);
    return step(content);
  }
  const machine_state* state = owner != nullptr ? owner->find_state(plan_->state) : nullptr;
  if (state == nullptr) {
    throw history_mismatch{0, fmt::format("machine '{}' has no state '{}'", plan_->machine, plan_->state)};
  }
  if (!plan_->fold_gates.empty()) {
    return execute({*code, plan_->rules, *owner, note_taking_state(*state, *plan_), content, *in_force_},
                   content);
  }
  return execute({*code, plan_->rules, *owner, *state, content, *in_force_}, content);
}

request task::execute(const state_site& site, content_source& content) {
  lineage_ = plan_->lineage;
  if (plan_->kind == plan_kind::fan_out && plan_->agreement.pass != agreement_pass::none) {
    return execute_agreed(site);
  }
  scope names{plan_->context, plan_->tainted, {}, &plan_->varying};
  if (plan_->kind == plan_kind::fan_out) {
    if (std::optional<outcome> refused = answers_.empty() ? refuse_row(site, *plan_, item_) : std::nullopt) {
      return *std::move(refused);
    }
    lineage_ += site.state.sample > 0 ? "#" + std::to_string(index_) : "";
    names.overlay.reserve(2);
    names.overlay.set("index", index_);
    if (site.state.over) {
      names.overlay.set("item", item_);
    }
  } else if (plan_->kind == plan_kind::fold) {
    const value part = fold_slice(plan_->fold_list, item_, content);
    // The parts of a split row have the size that the user chose, so they are not folded again.
    names.replace(plan_->fold_path, plan_->fold_of == fold_subject::results ? as_results(part) : part);
  }
  return site.state.kind == state_kind::call ? call(site, names, content) : reduce(site, names);
}

request task::execute_agreed(const state_site& site) {
  const agreement_stage& stage = plan_->agreement;
  const bool is_sample = stage.pass == agreement_pass::sample;
  const std::size_t row = is_sample ? static_cast<std::size_t>(item_.integer_or(0)) : index_;
  return agreed_.advance(site, stage, row, reduction_, [&](execution_notes notes) -> request {
    const value item = is_sample ? list_reader{stage.rows, site.chunks}.at(row) : item_;
    if (std::optional<outcome> refused = answers_.empty() ? refuse_row(site, *plan_, item) : std::nullopt) {
      return *std::move(refused);
    }
    return reduce(site, {plan_->context, plan_->tainted, {{"index", row}, {"item", item}}, &plan_->varying},
                  std::move(notes));
  });
}

request task::reduce(const state_site& site, const scope& names, execution_notes notes) {
  notes.subject = plan_->fold_of;
  notes.conditions = plan_->fold_gates.size();
  if (site.rules.agreement && plan_->agreement.pass == agreement_pass::cheap) {
    notes.tier = site.rules.agreement->cheap;
  }
  if (plan_->kind == plan_kind::fold) {
    const bool shows_rows = plan_->fold_level == 1 && !plan_->folds_partials;
    notes.part = shows_rows ? wording::fold_part::rows : wording::fold_part::partial_results;
  }
  const fold_origin origin = [&] {
    group_request level{*plan_, plan_->state};
    level.shared.lineage.clear();
    level.shared.agreement = {.pass = plan_->agreement.pass};
    if (plan_->kind == plan_kind::fan_out) {
      level.shared.in_branch = true;
      for (const auto& [key, content] : names.overlay) {
        level.shared.context.set(key, content);
        level.shared.varying.insert(key);
      }
    }
    return level;
  };
  return std::visit([](auto next) -> request { return next; },
                    site.holds(guard::folds_everywhere) || site.rules.split_chars != 0
                        ? reduction_.advance(site, names, notes, origin, answers_)
                        : reduction_.advance_unfolded(site, names, notes, answers_));
}

request task::call(const state_site& site, const scope& names, content_source& content) {
  const machine* callee = site.code.find_machine(site.state.target);
  if (callee == nullptr) {
    return failure("call: unknown machine '" + site.state.target + "'");
  }
  if (std::optional<outcome> refused = refuse_empty_prompt(site, names)) {
    return *std::move(refused);
  }
  renderer render{site};
  const value_map inputs = render.input(site.state, names);
  if (const std::optional<std::string> too_much = render.overflow()) {
    return prompt_overflow(*too_much);
  }
  if (std::optional<outcome> refused = refuse_lost_attachments(render.attached)) {
    return *std::move(refused);
  }
  start_machine(*callee, inputs, trusted_inputs(site.state, plan_->tainted),
                varying_in_callee(site.state, names, *callee), content);
  of_input_.input_cuts = std::move(render.cuts);
  note_missing_fields(site, names, of_input_);
  return step(content);
}

void task::start_machine(const machine& callee, const value_map& inputs, const key_set& exempt,
                         key_set varying, chunk_source& chunks) {
  placement place{.depth = plan_->depth + (plan_->kind == plan_kind::top ? 0 : 1),
                  .in_branch = plan_->in_branch || plan_->kind == plan_kind::fan_out,
                  .cost_budget = plan_->cost_budget};
  if (place.in_branch) {
    place.varying = std::move(varying);
  }
  frame start;
  if (plan_->restored.empty()) {
    start = enter_machine(callee, inputs, exempt, chunks);
    start.flow_tainted = plan_->flow_tainted;
  } else {
    start = plan_->restored.front();
    recall_results(start, callee, inputs,
                   plan_->rules.holds(guard::folds_everywhere, in_force_.value_or(edition::lenient)));
    place.restored_callees.assign(plan_->restored.begin() + 1, plan_->restored.end());
  }
  machine_ =
      std::make_unique<machine_run>(std::move(start), plan_->rules, std::move(place), std::move(amendments_));
}

}  // namespace mkfan
