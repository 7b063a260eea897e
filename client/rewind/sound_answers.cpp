#include "client/rewind/sound_answers.hpp"

#include "client/inspect/task_replay.hpp"
#include "runtime/interpreter/probe.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

bool is_usable(const call_request& call, const call_result& answer, const run_rules* under = nullptr) {
  const auto* asked = std::get_if<model_request>(&call.what);
  if (asked == nullptr) {
    return answer.status == call_status::ok;
  }
  reply_form form = asked->form;
  if (under != nullptr) {
    form.follow(*under);
  }
  const std::optional<call_result> reply = settled_reply(*asked, answer);
  return reply && !fault_of(form, *reply);
}

}  // namespace

std::optional<std::size_t> sound_answers(const task_record& failed, const run_rules& rules,
                                         content_reader& content) {
  const auto& answers = failed.past.history().answers();
  if (answers.empty()) {
    return std::nullopt;
  }
  if (answers.rbegin()->has_group()) {
    return ends_its_parent(answers.rbegin()->group()) ? std::optional<std::size_t>{answers.size() - 1}
                                                      : std::nullopt;
  }
  const task_replay replayed{failed, content};
  const machine_run* machine = replayed.machine();
  if (machine != nullptr && !machine->inside_state()) {
    return std::nullopt;
  }
  std::optional<std::size_t> sound;
  const auto first_in_turn = static_cast<int>(machine != nullptr ? machine->answers_before_turn() : 0);
  int position = answers.size() - 1;
  for (auto call = replayed.calls().rbegin();
       call != replayed.calls().rend() && call->position == position && position >= first_in_turn;
       ++call, --position) {
    const call_result answer = decode_call(answers[position].call());
    if (is_usable(call->request, answer)) {
      break;
    }
    const bool now_falls_back = call->request.id.kind == call_kind::judge &&
                                answer.status == call_status::ok && rules.judge_fallback &&
                                machine != nullptr && !machine->rules().judge_fallback;
    if (now_falls_back || is_usable(call->request, answer, &rules)) {
      return position + 1;
    }
    sound = position;
    if (const auto* asked = std::get_if<model_request>(&call->request.what);
        asked != nullptr && asked->probes && answer.status != call_status::ok && !answer.prompt_cut) {
      break;  // Only the probe failed, and the reply is still in doubt.
    }
  }
  return sound;
}

}  // namespace mkfan
