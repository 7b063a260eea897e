#include "client/inspect/task_replay.hpp"

#include "base/overloaded.hpp"
#include "wire/journal/history.hpp"

namespace mkfan {
namespace {

model_request without_prompts(const model_request& whole) {
  const model_call& call = whole.call;
  return {.call = {.tier = call.tier,
                   .temperature = call.temperature,
                   .reason = call.reason,
                   .conditions = call.conditions},
          .variant = whole.variant,
          .form = whole.form,
          .original =
              whole.original ? std::make_shared<model_request>(without_prompts(*whole.original)) : nullptr,
          .probes = whole.probes};
}

call_request outline_of(const call_request& whole) {
  call_request outline{.state = whole.state, .id = whole.id};
  std::visit(overloaded{[&](const model_request& model) { outline.what = without_prompts(model); },
                        [&](const tool_request& tool) {
                          outline.what = tool_request{{tool.call.name}, tool.effectful};
                        },
                        [&](const hook_call& hook) { outline.what = hook_call{hook.name}; },
                        [&](const person_request& person) { outline.what = person; }},
             whole.what);
  return outline;
}

/// The plain call that the task is waiting for, or that has suspended it.
std::optional<group_view> unfinished_call(run_reader& reader, const task_record& caller) {
  std::vector<group_view> groups = reader.children(caller);
  if (groups.empty() || groups.back().header().kind() != pb::CALL) {
    return std::nullopt;
  }
  const bool suspended = groups.back().header().first_failure().outcome().status() == pb::SUSPENDED;
  return suspended || groups.back().is_open() ? std::optional{std::move(groups.back())} : std::nullopt;
}

}  // namespace

task_replay::task_replay(const task_record& record, std::shared_ptr<const plan> shared,
                         const pb::History& history, content_reader& content,
                         const std::function<void(const call_request&, int)>& see)
    : task_{restore_task(std::move(shared), record.index, record.item, history)} {
  try {
    next_ = task_.advance(content, [&](const call_request& asked, std::size_t position) {
      if (see) {
        see(asked, static_cast<int>(position));
      }
      calls_.push_back({outline_of(asked), static_cast<int>(position)});
    });
  } catch (const history_mismatch& mismatch) {
    next_ = failure("history-mismatch", mismatch.what());
    mismatch_at_ = mismatch.fitting;
  }
}

std::vector<frame> stopped_frames(run_reader& reader) {
  std::vector<frame> frames;
  for (std::optional<group_view> group = reader.root(); group;) {
    const task_record record = reader.task(*group, 0);
    const task_replay whole{record, reader.content()};
    if (whole.machine() == nullptr) {
      break;
    }
    group = unfinished_call(reader, record);
    if (group || !whole.machine()->inside_state()) {
      frames.push_back(whole.machine()->current());
      continue;
    }
    pb::History before_state = record.past.history();
    keep_answers(before_state, whole.machine()->answers_before_turn());
    frames.push_back(task_replay{record, record.shared, before_state, reader.content()}.machine()->current());
    frames.back().uncount_visit();
  }
  return frames;
}

}  // namespace mkfan
