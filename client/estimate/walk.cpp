#include "client/estimate/walk.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "client/estimate/rows.hpp"
#include "runtime/interpreter/task.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_requests = 500'000;

/// A task from some point to its end.
struct route {
  demand total;
  value result;
  std::string halt;  ///< Empty when it ends as its author meant.
};

/// The routes onward from each choice, so that ways which meet again are followed once.
using known_routes = std::map<std::string, route>;

/// All that decides where a machine can still go. Its context is left out, being made of stand-ins.
std::string position_of(const frame& at, const machine& owner, std::size_t choices_in_turn) {
  std::set<std::string> counters;
  for (const auto& [state, visits] : at.visits) {
    if (owner.find_state(state)->max_visits > 0) {
      counters.insert(fmt::format("{}*{}", state, visits));
    }
  }
  for (const auto& [state, gate, left] : at.repairs) {
    counters.insert(fmt::format("{}/{}-{}", state, gate, left));
  }
  return fmt::format("{} {} {} {} {}", at.state, choices_in_turn, at.steps, at.first_widths,
                     fmt::join(counters, " "));
}

route ending(const outcome& ended, const advice_wording& word) {
  const bool as_meant = ended.status == run_status::done || ended.error == "gate-fail";
  return {
      {}, ended.result, as_meant ? "" : ended.error + (ended.hint.empty() ? "" : ": " + word(ended.hint))};
}

/// The low end is that of the routes that finish; the high end counts those that halt too.
route either(bound end, route one, route other) {
  const bool alike = one.halt.empty() == other.halt.empty();
  const bool beyond = (other.total.calls < one.total.calls) == (end == bound::low);
  if (alike ? beyond : other.halt.empty()) {
    std::swap(one, other);
  }
  if (alike || end == bound::high) {
    one.total = extreme(end, one.total, other.total);
  }
  return one;
}

/// The branches of a group, as far as they have been walked.
struct group_sum {
  demand total;
  double slowest = 0;
  std::vector<chunk> results;
  std::string halt;
  double bytes = 0;  ///< That their state reads of their items.

  /// Of `branches`, only `bought` make calls of their own.
  void add(const route& each, std::size_t branches, std::size_t bought) {
    total = total + each.total * static_cast<double>(bought);
    slowest = std::max(slowest, each.total.seconds);
    append_copies(results, each.result, branches);
    halt = halt.empty() ? each.halt : halt;
  }
};

class walker : private content_source {
public:
  walker(const estimate_request& asked, bound end, list_memo& lists)
      : asked_{asked},
        rates_{asked, end},
        model_{asked, end, lists},
        end_{end},
        lists_{lists},
        chunks_{lists.chunks()} {
    program lenient = *asked.code;
    lenient.schemas.clear();
    lenient_code_ = std::make_shared<const program>(std::move(lenient));
  }

  walk_result walk() {
    auto top = std::make_shared<plan>(asked_.top);
    top->cost_budget.reset();
    top->rules.dry_run = true;
    if (std::optional<agreement_terms>& terms = top->rules.agreement) {
      terms->votes = end_ == bound::low ? 1 : terms->votes;
      terms->field.clear();  // A stand-in need not have it.
    }
    top->rules.suspend_on_budget = top->rules.suspend_on_escalate = top->rules.halt_on_untrusted_flow = false;
    const route whole = walk_task(top, 0, {});
    demand total = whole.total;
    // The rate limits hold between the states too.
    total.seconds = std::max(total.seconds, rates_.in_parallel(total, 0).seconds);
    if (end_ == bound::high && asked_.savings.batch && model_.notes.chances.has_calls_to_batch) {
      total.seconds += to_seconds(asked_.batches_for.value_or(duration{0}));
    }
    return {total, whole.halt, endless_machine_, scaled_up_, model_.notes};
  }

private:
  /// Where a task stands among its choices.
  struct cursor {
    const plan& shared;
    known_routes& known;
    std::int64_t turn = -1;
    std::size_t choices_in_turn = 0;
  };

  route walk_task(const std::shared_ptr<const plan>& shared, std::size_t index, const value& item) {
    known_routes known;
    return follow({shared, index, item}, {*shared, known});
  }

  route follow(task running, cursor at) {
    demand total;
    std::string halt_below;
    for (;;) {
      request next = advance(running);
      const machine_run* inside = running.running_machine();
      std::optional<route> rest;
      if (const auto* ended = std::get_if<outcome>(&next)) {
        rest = ending(*ended, asked_.word);
        model_.notes.overflow =
            ended->error == "prompt-overflow" ? asked_.word(ended->hint) : model_.notes.overflow;
      } else if (inside != nullptr && inside->turn() >= most_turns) {
        endless_machine_ = inside->current().machine;
        rest = route{.halt = "budget-exhausted: a loop has no way out"};
      } else if (auto* group = std::get_if<group_request>(&next)) {
        const route branches = walk_group(std::move(*group));
        total = total + branches.total;
        halt_below = halt_below.empty() ? branches.halt : halt_below;
        running.give(group_result{branches.result, branches.result, branches.result});
      } else if (const auto& call = std::get<call_request>(next); possible_verdicts(call).empty()) {
        auto [reply, took] = model_.answer_call(call, at.shared, inside);
        total = total + took;
        running.give(std::move(reply));
      } else {
        rest = choose(running, call, at);
      }
      if (rest) {
        return {total + rest->total, rest->result, halt_below.empty() ? rest->halt : halt_below};
      }
    }
  }

  route choose(const task& running, const call_request& call, cursor at) {
    const machine_run& inside = *running.running_machine();
    at.choices_in_turn = std::exchange(at.turn, inside.turn()) == inside.turn() ? at.choices_in_turn + 1 : 0;
    const frame& now = inside.current();
    const std::string position =
        position_of(now, *asked_.code->find_machine(now.machine), at.choices_in_turn);
    if (const auto found = at.known.find(position); found != at.known.end()) {
      return found->second;
    }
    std::optional<route> chosen;
    for (std::string& verdict : possible_verdicts(call)) {
      task way = running.fork();
      way.give(call_result{.text = std::move(verdict)});
      route onward = follow(std::move(way), at);
      chosen = chosen ? either(end_, *chosen, std::move(onward)) : std::move(onward);
    }
    route best = chosen.value_or(route{});
    if (std::holds_alternative<model_request>(call.what)) {
      best.total = best.total + model_.judging(call, now.machine);
    }
    return at.known[position] = best;
  }

  /// The route's result is the list of the branches' results.
  route walk_group(group_request group) {
    const auto shared = std::make_shared<const plan>(std::move(group.shared));
    const machine_state& state = state_of(*shared);
    const pilot_fan_out* measured = shared->agreement.is_trial() ? nullptr : pilot_of(*shared, group);
    const model_notes before = model_.notes;
    const bool has_real_rows = holds_inputs(state, *shared, group.items);
    group_sum sum = walk_branches(shared, group, has_real_rows);
    if (measured != nullptr) {
      sum = asked_.savings == saving_mix{} ? scale_up(*measured, state, group.width, sum)
                                           : scale_up_with_savings(*measured, shared, group, has_real_rows);
      scaled_up_.insert(measured);
      model_.notes.longest_reply = before.longest_reply;
      model_.notes.longest_list = before.longest_list;
    }
    if (const std::optional<agreement_terms>& terms = shared->rules.agreement;
        terms && shared->kind == plan_kind::fan_out && shared->agreement.pass == agreement_pass::deciding &&
        end_ == bound::low) {
      sum.total = sum.total * (static_cast<double>(sample_size(group.width, terms->target)) /
                               static_cast<double>(group.width));
    }
    return {shared->kind == plan_kind::call ? sum.total : rates_.in_parallel(sum.total, sum.slowest),
            chunked_list{std::move(sum.results)}, sum.halt};
  }

  [[nodiscard]] const machine_state& state_of(const plan& shared) const {
    return *asked_.code->find_machine(shared.machine)->find_state(shared.state);
  }

  /// Stand-ins are all alike, and what they stand for is not. Inside a branch, one row's list stands for
  /// many.
  [[nodiscard]] bool holds_inputs(const machine_state& state, const plan& shared, const value& items) const {
    const placeholder* source = state.over ? state.over->whole() : nullptr;
    return source != nullptr && !shared.in_branch &&
           (!model_.has_stood_in() || is_stored(items) ||
            source->below(asked_.top.context[source->root()]) == items);
  }

  group_sum walk_branches(const std::shared_ptr<const plan>& shared, const group_request& group,
                          bool has_real_rows) {
    const std::vector<size_band> bands = lists_.bands(state_of(*shared), group.items, shared->rules);
    const auto bought = [&](const size_band& band) {
      return has_real_rows && asked_.savings.cache ? band.distinct_rows : band.rows;
    };
    std::size_t width = group.width;
    for (const size_band& band : bands) {
      width -= band.rows - bought(band);
      model_.notes.chances.has_equal_rows |= has_real_rows && band.distinct_rows < band.rows;
    }
    const siblings outer = model_.group;
    model_.group = {outer.in_fan_out || shared->kind == plan_kind::fan_out,
                    outer.in_run * static_cast<double>(width), width};
    group_sum sum;
    if (group.items.is_null()) {
      sum.add(walk_task(shared, 0, {}), group.width, group.width);
    }
    for (const size_band& band : bands) {
      const size_band::member& row = end_ == bound::low ? band.smallest : band.largest;
      model_.group.row_bytes = row.size.bytes;
      sum.add(walk_task(shared, row.index, row.item), band.rows, bought(band));
      sum.bytes += static_cast<double>(band.total_bytes);
    }
    model_.group = outer;
    return sum;
  }

  /// A pilot runs with no saving. They take the share off its figures that they take off those of stand-ins
  /// whose replies are as long as the pilot's.
  group_sum scale_up_with_savings(const pilot_fan_out& measured, const std::shared_ptr<const plan>& shared,
                                  const group_request& group, bool has_real_rows) {
    const auto walked = [&](const estimate_request& variant) {
      return walker{variant, end_, lists_}.walk_branches(shared, group, has_real_rows);
    };
    estimate_request plain = asked_;
    plain.savings = {};
    group_sum sum = scale_up(measured, state_of(*shared), group.width, walked(plain));
    plain.measured_reply = sum.total.calls > 0 ? sum.total.output_tokens / sum.total.calls : 0;
    estimate_request saving = plain;
    saving.savings = asked_.savings;
    const group_sum before = walked(plain);
    const group_sum after = walked(saving);
    for (const auto field : demand_fields) {
      sum.total.*field *= before.total.*field > 0 ? after.total.*field / before.total.*field : 1;
    }
    sum.slowest = std::max(0.0, sum.slowest + after.slowest - before.slowest);
    return sum;
  }

  [[nodiscard]] const pilot_fan_out* pilot_of(const plan& shared, const group_request& group) const {
    const auto found = std::find_if(asked_.pilot.begin(), asked_.pilot.end(), [&](const pilot_fan_out& each) {
      return each.machine == shared.machine && each.state == group.label;
    });
    // In the pilot, a prompt that shows all of an earlier fan-out's results was far shorter.
    const bool shows_results = std::any_of(shared.context.begin(), shared.context.end(),
                                           [](const auto& entry) { return is_results(entry.second); });
    return found != asked_.pilot.end() && !shared.in_branch && !shows_results && group.width > 0 ? &*found
                                                                                                 : nullptr;
  }

  /// The pilot's own results stand in for the rest, so later prompts get their real length.
  group_sum scale_up(const pilot_fan_out& measured, const machine_state& state, std::size_t width,
                     const group_sum& offline) {
    group_sum sum{.halt = offline.halt};
    std::vector<sized_demand> sample;
    const std::size_t count = measured.branches.size();
    for (const pilot_branch& branch : measured.branches) {
      append_copies(sum.results, branch.result, width / count + (sample.size() < width % count ? 1 : 0));
      const row_size size = size_read(state, branch.item, asked_.top.rules, chunks_);
      sample.push_back({static_cast<double>(size.bytes), branch.took});
      sum.slowest = end_ == bound::low ? 0 : std::max(sum.slowest, branch.took.seconds);
    }
    const auto branches = static_cast<double>(width);
    const demand each =
        project_branch(end_, sample, branches, offline.bytes / branches, offline.total.calls / branches);
    sum.total = each * branches;
    sum.slowest = std::max(sum.slowest, each.seconds);
    return sum;
  }

  request advance(task& running) {
    if (++requests_ > most_requests) {
      throw input_error{diagnostic{.code = "too-many-routes",
                                   .message = "the machine has too many routes to estimate",
                                   .remedy = "give its loops a max_visits, or its machines smaller budgets"}};
    }
    return running.advance(*this);
  }

  value load(const std::string& hash) override { return chunks_.load(hash); }
  std::shared_ptr<const program> load_program(const std::string& /*hash*/) override { return lenient_code_; }

  const estimate_request& asked_;
  tariff rates_;
  stand_in_model model_;
  bound end_;
  list_memo& lists_;
  chunk_source& chunks_;
  std::shared_ptr<const program> lenient_code_;  ///< Without the schemas.
  std::string endless_machine_;
  std::set<const pilot_fan_out*> scaled_up_;
  std::size_t requests_ = 0;
};

}  // namespace

walk_result walk_routes(const estimate_request& asked, bound end, list_memo& lists) {
  return walker{asked, end, lists}.walk();
}

}  // namespace mkfan
