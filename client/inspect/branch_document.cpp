#include "client/inspect/branch_document.hpp"

#include <fmt/format.h>

#include <numeric>

#include "actors/worker/fencing.hpp"
#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "base/overloaded.hpp"
#include "client/inspect/agreement_document.hpp"
#include "client/inspect/call_replay.hpp"
#include "client/inspect/context_changes.hpp"
#include "client/inspect/task_fields.hpp"
#include "client/tables/picture_file.hpp"
#include "wire/codec/advice.hpp"
#include "wire/codec/tasks.hpp"
#include "wire/journal/questions.hpp"
#include "wire/journal/tally.hpp"

namespace mkfan {
namespace {

constexpr std::uint64_t branches_listed = 20;
constexpr std::size_t version_digits = 12;

/// Reads the chunked lists in a value as far as a reader could want them.
class abridger {
public:
  explicit abridger(chunk_source& chunks) : chunks_{chunks} {}

  [[nodiscard]] value operator()(const value& content) {
    if (content.if_map() != nullptr) {
      value_map entries;
      for (const auto& [key, each] : content.entries()) {
        entries.set(key, (*this)(each));
      }
      return entries;
    }
    return content.is_list() ? items_of(content) : content;
  }

private:
  static constexpr std::size_t most_of_one_list = 100;

  [[nodiscard]] value items_of(const value& list) {
    list_reader items{list, chunks_};
    std::size_t shown = items.size();
    if (list.if_chunked() != nullptr) {
      shown = std::min({shown, most_of_one_list, items_left_});
      items_left_ -= shown;
    }
    value_list head;
    for (std::size_t index = 0; index < shown; ++index) {
      head.push_back((*this)(items.at(index)));
    }
    if (shown < items.size()) {
      head.emplace_back(fmt::format("… {} more", items.size() - shown));
    }
    return head;
  }

  chunk_source& chunks_;
  std::size_t items_left_ = 2000;  ///< Over all lists, because nested ones multiply.
};

void add_usage(value_map& document, token_usage usage) {
  document.set("tokens", usage.total());
  document.set("usage", usage_document(usage));
}

bool waits(const run_reader& reader, const group_view& group, std::uint64_t index) {
  return group.is_open() && is_waiting(reader.state(), *group.open(), index);
}

void add_ending(value_map& document, const std::optional<pb::Row>& row, bool waiting, chunk_source& chunks) {
  const pb::Outcome& ended = row ? row->outcome() : pb::Outcome::default_instance();
  document.set("status", row ? status_of_task(ended) : waiting ? "waiting" : "pending");
  document.set("output",
               ended.status() == pb::DONE ? abridged(decode_value(ended.result()), chunks) : value{});
  document.set("error", unless_empty(ended.error()));
}

value_list pictures_of(const model_call& call) {
  value_list pictures;
  for (const auto& [shown, bytes] : call.pictures) {
    pictures.emplace_back(value_map{{"path", shown.name},
                                    {"type", shown.media_type},
                                    {"width", shown.width},
                                    {"height", shown.height},
                                    {"hash", shown.hash}});
  }
  return pictures;
}

value_map request_document(const call_request& asked, const pb::Call& answer, context_changes& contexts,
                           chunk_source& chunks) {
  const auto to_model = [&](model_request model) {
    apply_fences(model, answer);
    value_map shown{{"kind", model.probes            ? "probe"
                             : model.call.is_judge() ? "judge"
                                                     : "produce"},
                    {"model", unless_empty(answer.model())},
                    {"system", model.call.system},
                    {"user", model.call.user}};
    if (!answer.provider().empty()) {
      shown.set("provider", answer.provider());
    }
    if (!model.call.pictures.empty()) {
      shown.set("pictures", pictures_of(model.call));
    }
    return shown;
  };
  const auto to_tool = [&](const tool_request& tool) {
    return value_map{
        {"kind", "tool"}, {"name", tool.call.name}, {"input", abridged(tool.call.input, chunks)}};
  };
  const auto to_hook = [&](const hook_call& hook) {
    const value input = value_map{{"context", contexts.next(hook.context)}, {"output", hook.output}};
    return value_map{{"kind", "hook"}, {"name", hook.name}, {"input", abridged(input, chunks)}};
  };
  const auto to_person = [&](const person_request& person) {
    const value input = value_map{{"question", person.text}, {"output", person.output}};
    return value_map{{"kind", "person"}, {"name", person.reply_to}, {"input", abridged(input, chunks)}};
  };
  value_map document = std::visit(overloaded{to_model, to_tool, to_hook, to_person}, asked.what);
  document.set("state", asked.state);
  return document;
}

value_map call_document(const call_request& asked, const pb::Call& answer, context_changes& contexts,
                        chunk_source& chunks) {
  const bool replied = answer.status() == pb::Call::OK;
  value_map document = request_document(asked, answer, contexts, chunks);
  document.set("status", status_of_call(answer));
  document.set("reply", replied ? value{answer.text()} : value{});
  document.set("error", replied ? value{} : value{answer.text()});
  document.set("reasoning", unless_empty(answer.reasoning()));
  document.set("finish_reason", unless_empty(answer.finish_reason()));
  document.set("cached", answer.cached());
  if (answer.batched()) {
    document.set("batched", true);
  }
  if (answer.packed() != 0) {
    document.set("packed", std::uint64_t{answer.packed()});
  }
  if (answer.has_logprob()) {
    document.set("logprob", answer.logprob());
  }
  document.set("cuts", value_list{answer.cuts().begin(), answer.cuts().end()});
  add_usage(document, tokens_of(answer));
  if (answer.nano_usd() > 0) {
    document.set("cost_usd", static_cast<double>(answer.nano_usd()) / nanos_per_usd);
  }
  document.set("worker", answer.worker());
  document.set("started", time_to_the_ms(answer.started_ms()));
  document.set("attempts", attempts_of(answer));
  return document;
}

/// Who made the last call, when the first began, and how long all attempts took.
void add_effort(value_map& document, const std::vector<replayed_call>& calls) {
  std::int64_t ms = 0;
  for (const replayed_call& call : calls) {
    ms = std::accumulate(call.answer->attempt_ms().begin(), call.answer->attempt_ms().end(), ms);
  }
  document.set("worker", calls.empty() ? value{} : value{calls.back().answer->worker()});
  document.set("started", calls.empty() ? value{} : time_to_the_ms(calls.front().answer->started_ms()));
  document.set("ms", ms);
}

std::uint64_t failed_tasks(group_view& group) {
  const pb::Group& header = group.header();
  const auto is_failed = [](const pb::Row& row) { return row.outcome().status() != pb::DONE ? 1U : 0U; };
  std::uint64_t failed = 0;
  if (!works_on_rows(header)) {  // Its pages do not count them.
    for (std::uint64_t index = 0; header.has_first_failure() && index < header.width(); ++index) {
      failed += is_failed(group.row(index).value_or(pb::Row{}));
    }
    return failed;
  }
  for (const pb::Page& page : header.pages()) {
    failed += page.failed();
  }
  if (group.is_open()) {
    for (const auto& [index, row] : group.open()->unsealed()) {
      failed += is_failed(row);
    }
    for (const auto& [start, shelf] : group.open()->shelves()) {
      failed += shelf.failed();
    }
  }
  return failed;
}

value_map group_document(group_view& group, run_reader& reader) {
  const pb::Group& header = group.header();
  value_list branches;
  for (std::uint64_t index = 0; index < std::min(header.width(), branches_listed); ++index) {
    const std::optional<pb::Row> row = group.row_with_result(index);
    value_map branch{{"branch", branch_name(header, index)}};
    add_ending(branch, row, waits(reader, group, index), reader.content());
    branch.set("tokens", row ? tokens_of(row->outcome()).total() : 0);
    branches.emplace_back(std::move(branch));
  }
  const std::uint64_t finished = group.is_open() ? group.open()->finished_count() : header.width();
  const std::uint64_t failed = failed_tasks(group);
  const std::uint64_t waiting = group.is_open() ? count_waiting(reader.state(), *group.open()) : 0;
  value_map document{{"path", header.path()},
                     {"label", header.label()},
                     {"kind", kind_of_tasks(header)},
                     {"state", header.label().substr(0, header.label().find_first_of("@~"))},
                     {"open", group.is_open()},
                     {"total", header.width()},
                     {"ok", finished - failed},
                     {"failed", failed},
                     {"pending", header.width() - finished - waiting},
                     {"failures", header.tally().failures()},
                     {"tokens", tokens_of(header).total()},
                     {"branches", std::move(branches)}};
  if (waiting > 0) {
    document.set("waiting", waiting);
  }
  return document;
}

value_map version_in(const std::string& program, const std::string& machine_name, content_reader& content) {
  const pb::Program code = stored_program(content, program);
  value_map document{{"name", machine_name}};
  for (const pb::Program::Machine& each : code.machines()) {
    if (each.name() == machine_name) {
      document.set("path", unless_empty(each.path()));
      document.set("version",
                   sha256(each.source().empty() ? each.document() : each.source()).substr(0, version_digits));
    }
  }
  return document;
}

/// After `retry --machine`, the rows that were kept are those of an earlier version.
void add_machines(value_map& document, run_reader& reader, const task_record& record) {
  const auto describe = [&](const std::string& name) {
    value_map used = version_in(program_of(record), name, reader.content());
    const value_map latest = version_in(reader.head().options().rules().program(), name, reader.content());
    used.set("current", used["version"] == latest["version"]);
    return used;
  };
  document.set("machine", describe(record.shared->machine));
  const std::shared_ptr<const program> code = reader.content().load_program(program_of(record));
  const machine* owner = code->find_machine(record.shared->machine);
  const machine_state* state = owner != nullptr ? owner->find_state(record.shared->state) : nullptr;
  if (state != nullptr && state->kind == state_kind::call) {
    document.set("callee", describe(state->target));
  }
}

/// A fold's item is a range of the level before it, so the rows are found level by level.
value_map rows_covered(run_reader& reader, const task_record& record) {
  const std::string fold_path = record.name.substr(0, record.name.rfind('~'));
  std::int64_t first = record.item.items().at(0).integer_or(0);
  std::int64_t last = record.item.items().at(1).integer_or(0) - 1;
  for (std::int64_t level = record.shared->fold_level - 1; level > 0; --level) {
    group_view earlier = reader.locate(fmt::format("{}~{}/0", fold_path, level)).first;
    first = earlier.item(static_cast<std::uint64_t>(first)).items().at(0).integer_or(0);
    last = earlier.item(static_cast<std::uint64_t>(last)).items().at(1).integer_or(0) - 1;
  }
  return {{"from", first}, {"to", last}};
}

void add_work(value_map& document, run_reader& reader, const task_record& record) {
  token_usage usage;
  value_list calls;
  context_changes contexts;
  const auto add_call = [&](const call_request& asked, const pb::Call& answer) {
    usage += tokens_of(answer);
    // A probe is not sent when an earlier one has settled the doubt.
    if (answer.cached() || !answer.attempt_ms().empty() || answer.status() != pb::Call::OK ||
        asked.id.kind == call_kind::person) {
      calls.emplace_back(call_document(asked, answer, contexts, reader.content()));
    }
  };
  std::vector<replayed_call> made;
  const std::vector<task_record> trials = trials_of(reader, record);
  for (const task_record& trial : trials) {
    std::ranges::move(replay_calls(reader, trial, add_call).calls, std::back_inserter(made));
  }
  const replayed_calls replayed = replay_calls(reader, record, add_call);
  made.insert(made.end(), replayed.calls.begin(), replayed.calls.end());
  value_list groups;
  for (group_view& group : reader.children(record)) {
    usage += tokens_of(group.header());
    groups.emplace_back(group_document(group, reader));
  }
  const pb::Outcome& ended = record.row ? record.row->outcome() : pb::Outcome::default_instance();
  const value steps = replayed.standing ? value{replayed.standing->trace} : decode_value(ended.trace());
  document.set("hint", unless_empty(reader.word(decode_hint(ended))));
  document.set("at", unless_empty(replayed.standing ? replayed.standing->state : ended.at()));
  add_usage(document, record.name.empty() ? tokens_of(reader.state().money().billed()) : usage);
  add_effort(document, made);
  document.set("calls", std::move(calls));
  document.set("next",
               replayed.next ? request_document(*replayed.next, {}, contexts, reader.content()) : value{});
  document.set("groups", std::move(groups));
  document.set("trace", steps.is_list() ? abridged(steps, reader.content()) : value_list{});
}

}  // namespace

value abridged(const value& content, chunk_source& chunks) {
  return abridger{chunks}(content);
}

value_map branch_document(run_reader& reader, const std::string& name) {
  auto [group, index] = reader.locate(name);
  const task_record record = reader.task(group, index);
  const bool is_fold = group.header().kind() == pb::FOLD;
  value_map document{{"run", reader.id()},
                     {"branch", record.name},
                     {"kind", kind_of_tasks(group.header())},
                     {"index", index},
                     {"state", unless_empty(record.shared->state)},
                     {"item", is_fold ? value{} : abridged(record.item, reader.content())}};
  if (is_fold) {
    document.set(record.shared->fold_of == fold_subject::row_text ? "bytes" : "rows",
                 rows_covered(reader, record));
  }
  add_ending(document, record.row, waits(reader, group, index), reader.content());
  if (record.row && record.row->outcome().has_decision()) {
    document.set("tier", record.row->outcome().decision().tier());
    document.set("agreement", basis_of(record.row->outcome().decision()));
  }
  add_machines(document, reader, record);
  add_work(document, reader, record);
  return document;
}

stored_picture picture_of(run_reader& reader, const std::string& hash) {
  const diagnostic unknown{.code = "unknown-picture", .message = "the run has no such picture"};
  if (hash.size() != content_hash({}).size() ||
      hash.find_first_not_of("0123456789abcdef") != std::string::npos) {
    throw input_error{unknown};
  }
  std::shared_ptr<const std::string> bytes = reader.content().share_bytes(hash);
  const auto found = inspect_picture(*bytes);
  return found ? stored_picture{found->media_type, std::move(bytes)} : throw input_error{unknown};
}

}  // namespace mkfan
