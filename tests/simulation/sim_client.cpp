#include "tests/simulation/sim_client.hpp"

#include <fmt/format.h>

#include "client/inspect/summary.hpp"
#include "runtime/value/json.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/simulation/machines.hpp"
#include "tests/support/sequential_run.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan::simulation {
namespace {

/// The machine and those that it may call. Each node decodes them anew, which would be much of a seed's time.
pb::Program program_from(const std::string& top) {
  static const std::map<std::string, std::string> documents = [] {
    std::map<std::string, std::string> parsed;
    for (const char* source : machine_sources) {
      const value document = parse_yaml(source, "machine").root;
      parsed.emplace(document["machine"].text(), encode_value(document));
    }
    return parsed;
  }();
  pb::Program code;
  for (const auto& [name, document] : documents) {
    if (name == top || name == "nested" || std::ranges::find(top_machines, name) == top_machines.end()) {
      pb::Program::Machine& each = *code.add_machines();
      each.set_name(name);
      each.set_document(document);
    }
  }
  return code;
}

/// Even a short list then takes several fetches.
value in_small_chunks(const value_list& rows, content_writer& content) {
  const std::size_t step = std::max<std::size_t>(2, rows.size() / 8);
  std::vector<chunk> chunks;
  for (std::size_t start = 0; start < rows.size(); start += step) {
    pb::Items items;
    for (std::size_t index = start; index < std::min(rows.size(), start + step); ++index) {
      items.add_items(encode_value(rows[index]));
    }
    chunks.push_back({static_cast<std::size_t>(items.items_size()),
                      make_payload(items.SerializeAsString(), 0, content.blobs()).hash()});
  }
  return chunked_list{std::move(chunks)};
}

/// No two questions have the same answer, so one that goes astray changes the result.
std::string answer_to(std::uint64_t question) {
  return fmt::format("a{:x}", question % 1'000'003);
}

}  // namespace

sim_client::sim_client(world& home, std::uint64_t uid, const std::string& machine, const value_list& rows,
                       const pb::Limits& limits)
    : world_{home}, uid_{uid}, run_{fmt::format("run{}", uid)} {
  world_.provider.accounts[uid_].batches = std::make_shared<sim_batches>(home, uid_);
  const pb::Program code = program_from(machine);
  content_writer content{world_.blobs, run_};
  top_ = {.rules = {.program = content.store(code),
                    .auto_budget = true,
                    .value_chars = 100,
                    .suspend_on_escalate = machine == "people",
                    .asks_in_branches = machine == "people"},
          .machine = machine,
          .context = {{"rows", rows}}};
  plan stored = top_;
  stored.context.set("rows", in_small_chunks(rows, content));
  std::vector<pb::Record> records(2);
  *records[0].mutable_opened() = root_group(stored, 1, content);
  pb::Resumed& terms = *records[1].mutable_resumed();
  terms.mutable_manifest()->set_run(run_);
  terms.mutable_manifest()->set_uid(uid_);
  *terms.mutable_options()->mutable_rules() = encode_rules(top_.rules);
  *terms.mutable_needs() = needs_of(decode_program(code));
  terms.mutable_needs()->set_oracle(std::to_string(uid_));  // By which a node finds the run's account.
  *terms.mutable_limits() = limits;
  reopen(std::move(records));
}

run_reader sim_client::reader() const {
  return {stores(), load_run(*world_.journals, run_)};
}

void sim_client::pause() {
  world_.inboxes[run_] = stop_request(pb::SUSPENDED, "paused");
}

void sim_client::cancel() {
  world_.inboxes[run_] = stop_request(pb::HALT, "cancelled");
}

void sim_client::answer_some(const run_state& run) {
  pb::Control control;
  content_writer content{world_.blobs, run_};
  for (const auto& [id, lot] : run.batching().lots()) {
    if (!lot.asks()) {
      continue;
    }
    pb::LotContent ready;
    pb::LotContent rest;
    auto asking = parse<pb::LotContent>(world_.blobs->get(run_, lot.hash()));
    for (pb::ParkedTask& task : *asking.mutable_tasks()) {
      if (ready.tasks().empty() || world_.chance(0.6)) {
        (*task.mutable_past()->add_spares() = task.asked())
            .set_text(answer_to(task.asked().request().hash()));
        task.clear_question();
      }
      *(task.has_question() ? rest : ready).add_tasks() = task;
    }
    pb::Parked& change = *control.add_answers();
    change.add_replaced(id);
    (*change.add_lots() = make_lot(ready, content.blobs())).set_is_ready(true);
    if (!rest.tasks().empty()) {
      *change.add_lots() = make_lot(rest, content.blobs());
    }
  }
  content.flush();
  if (run.head().ended()) {
    run_store{stores(), "here"}.steer(run_, control);
  } else {
    *world_.inboxes[run_].mutable_answers() = control.answers();
  }
}

void sim_client::resume(pb::Resumed terms) {
  std::vector<pb::Record> records(1);
  *records[0].mutable_resumed() = std::move(terms);
  reopen(std::move(records));
}

rewind_plan sim_client::rewind(rewind_request request) {
  request.rules = top_.rules;
  run_reader before = reader();
  content_writer content{world_.blobs, run_};
  rewind_plan planned = plan_rewind(before, request, content);
  std::vector<pb::Record> records(2);
  *records[0].mutable_opened() = planned.root;
  records[1].mutable_resumed();
  reopen(std::move(records));
  return planned;
}

void sim_client::reopen(std::vector<pb::Record> records) {
  stored_run stored = load_run(*world_.journals, run_);
  require(run_store{stores(), "here"}.append(stored, std::move(records)),
          "a run that had ended was written to");
  world_.inboxes.erase(run_);
  world_.open_runs.insert(run_);
}

void sim_client::check_result() const {
  sequential_run reference{decode_program(program_from(top_.machine)), [this](const call_request& call) {
                             return call.id.kind == call_kind::person
                                        ? call_result{.text = answer_to(call.id.hash)}
                                        : sim_provider::answer(treatment(), call);
                           }};
  const outcome expected = reference.run(top_);
  run_reader finished = reader();
  const outcome ended = outcome_of(finished);
  require(ended.status == expected.status && ended.error == expected.error,
          "the run ended with " + ended.error);
  const auto compare = [&](std::string_view what, const value& found, const value& due) {
    const std::string is = to_json(found, finished.content());
    const std::string should = to_json(due);
    const auto same = static_cast<std::size_t>(std::ranges::mismatch(is, should).in1 - is.begin());
    const std::size_t from = same - std::min<std::size_t>(same, 20);
    require(is == should,
            fmt::format("the {} has `{}` for `{}`", what, is.substr(from, 100), should.substr(from, 100)));
  };
  compare("result", ended.result, expected.result);
  if (!finished.head().limits().cache() ||
      finished.head().limits().pack() == 0) {  // A cached share's tokens vary.
    compare("trace", ended.trace, expected.trace);
  }
}

}  // namespace mkfan::simulation
