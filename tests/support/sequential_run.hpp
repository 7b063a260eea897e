#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "base/overloaded.hpp"
#include "runtime/interpreter/task.hpp"

namespace mkfan {

/// Runs a machine in one thread, depth first and in index order, with no journal and no scheduler. It is
/// the reference for what a run's result and trace must be, however its work was really spread.
///
///     sequential_run run{code, [](const call_request&) { return call_result{.text = "ok"}; }};
///     const outcome ended = run.run({.machine = "triage", .context = inputs});
class sequential_run : private content_source {
public:
  /// A model's `call.user` is filled in, under `nonce`. A tool's or hook's values hold no chunked list.
  using answerer = std::function<call_result(const call_request&)>;
  static constexpr std::string_view nonce = "0123456789ab";

  /// `stored` has the chunks of any chunked input. A task sees one only after it has asked for it.
  sequential_run(program code, answerer answer, chunk_source& stored = no_chunks())
      : code_{std::make_shared<const program>(std::move(code))},
        answer_{std::move(answer)},
        stored_{stored} {}

  /// Makes a list of a group's results, traces or reasonings.
  std::function<value(const value_list&)> make_list = [](const value_list& items) { return value{items}; };

  outcome run(plan top, std::vector<amendment> amendments = {}) {
    return finish({std::make_shared<const plan>(std::move(top)), 0, {}, std::move(amendments)});
  }

  /// The top machine as the run left it, then each plain callee that it is suspended in.
  [[nodiscard]] const std::vector<frame>& frames() const { return frames_; }
  /// The most stored chunks that were at hand at one time.
  [[nodiscard]] std::size_t most_chunks_held() const { return most_held_; }

private:
  outcome finish(task running) {
    for (;;) {
      request next = running.advance(*this);
      if (!std::holds_alternative<need_chunk>(next)) {
        at_hand_.clear();
      }
      if (auto* call = std::get_if<call_request>(&next)) {
        running.give(perform(std::move(*call)));
      } else if (auto* group = std::get_if<group_request>(&next)) {
        running.give(finish_all(std::move(*group)));
      } else if (const auto* need = std::get_if<need_chunk>(&next)) {
        fetch(*need);
      } else {
        if (const machine_run* ended = running.running_machine()) {
          keep_frame(ended->current(), ended->inside_state(), std::get<outcome>(next).status);
        }
        return std::get<outcome>(std::move(next));
      }
    }
  }

  call_result perform(call_request call) {
    std::visit(
        overloaded{[](person_request& /*person*/) {},
                   [](model_request& model) { model.call.user = model.user.render(nonce); },
                   [&](tool_request& tool) { tool.call.input = materialize(tool.call.input, stored_); },
                   [&](hook_call& hook) {
                     hook.context = materialize(hook.context, stored_);
                     hook.output = materialize(hook.output, stored_);
                   }},
        call.what);
    return answer_(call);
  }

  group_result finish_all(group_request group) {
    const auto shared = std::make_shared<const plan>(std::move(group.shared));
    list_reader items{group.items, stored_};
    value_list results;
    value_list traces;
    value_list reasonings;
    group_result merged;
    for (std::size_t index = 0; index < group.width; ++index) {
      outcome ended = finish({shared, index, group.items.is_null() ? value{} : items.at(index)});
      results.push_back(std::exchange(ended.result, {}));
      traces.push_back(std::exchange(ended.trace, {}));
      reasonings.push_back(ended.reasoning.empty() ? value{} : value{ended.reasoning});
      merged.usage += ended.usage;
      if (merged.truncated_by.empty()) {
        merged.truncated_by = ended.truncated_by;
      }
      if (ended.status != run_status::done && !merged.first_failure) {
        merged.first_failure = std::move(ended);
      }
    }
    merged.results = make_list(results);
    merged.traces = make_list(traces);
    merged.reasonings = make_list(reasonings);
    return merged;
  }

  void keep_frame(const frame& last, bool inside_state, run_status status) {
    if (status != run_status::suspended || !inside_state) {
      frames_.clear();
    }
    frames_.insert(frames_.begin(), last);
  }

  void fetch(const need_chunk& need) {
    if (!need.keep_earlier) {
      at_hand_.clear();
    }
    at_hand_[need.hash] = stored_.load(need.hash);
    most_held_ = std::max(most_held_, at_hand_.size());
  }

  value load(const std::string& hash) override {
    const auto found = at_hand_.find(hash);
    return found != at_hand_.end() ? found->second : throw missing_chunk{hash};
  }

  std::shared_ptr<const program> load_program(const std::string& /*hash*/) override { return code_; }

  std::shared_ptr<const program> code_;
  answerer answer_;
  chunk_source& stored_;
  std::map<std::string, value> at_hand_;
  std::size_t most_held_ = 0;
  std::vector<frame> frames_;
};

}  // namespace mkfan
