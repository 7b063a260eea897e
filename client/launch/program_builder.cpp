#include "client/launch/program_builder.hpp"

#include <fmt/format.h>

#include "base/files/atomic_file.hpp"
#include "base/text.hpp"
#include "client/inspect/call_replay.hpp"
#include "client/rows/row_table.hpp"
#include "client/tables/row_writer.hpp"
#include "client/tables/schema_file.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

advice suggest(const std::string& typed, const std::vector<std::string>& names, advice when_none) {
  if (const std::optional<std::string> near = nearest_name(typed, names)) {
    return fmt::format("did you mean '{}'?", *near);
  }
  return names.empty() ? std::move(when_none) : fmt::format("use one of: {}", fmt::join(names, ", "));
}

/// The machine and the state. The top machine's own state hides a callee's of the same name.
std::pair<std::string, std::string> find_prompt_state(const pb::Program& stored, const std::string& name) {
  const program code = decode_program(stored);
  std::vector<std::pair<std::string, std::string>> matches;
  std::vector<std::string> names;
  for (const pb::Program::Machine& file : stored.machines()) {
    for (const machine_state& state : code.find_machine(file.name())->states) {
      const std::string full = file.name() + "." + state.name;
      if (state.kind == state_kind::generative) {
        names.push_back(file.name() == stored.machines(0).name() ? state.name : full);
      }
      if (state.kind == state_kind::generative && (name == state.name || name == full)) {
        matches.emplace_back(file.name(), state.name);
      }
    }
  }
  if (matches.size() == 1 || (!matches.empty() && matches.front().first == stored.machines(0).name())) {
    return matches.front();
  }
  throw input_error{{.code = "unknown-state",
                     .message = fmt::format("the schema for '{}': {} of that name has a prompt", name,
                                            matches.empty() ? "no state" : "more than one state"),
                     .remedy = suggest(name, names, advise("drop-schema"))}};
}

}  // namespace

pb::Program build_program(const loaded_machines& loaded, const tool_host& tools) {
  pb::Program code;
  key_set read_only;
  for (const machine_file& file : loaded.files) {
    pb::Program::Machine& stored = *code.add_machines();
    stored.set_name(file.name);
    stored.set_document(encode_value(file.document));
    stored.set_path(file.path);
    stored.set_source(file.source);
    for (const machine_state& state : build_machine(file.document).states) {
      if (state.kind == state_kind::tool && tools.tool(state.target).value_or(tool_traits{}).read_only) {
        read_only.insert(state.target);
      }
    }
  }
  code.mutable_read_only_tools()->Assign(read_only.begin(), read_only.end());
  return code;
}

pb::Program stored_program(run_reader& reader) {
  return stored_program(reader.content(), reader.head().options().rules().program());
}

void add_schemas(pb::Program& code, const std::vector<named_file>& schemas) {
  for (const auto& [name, path] : schemas) {
    const std::pair<std::string, std::string> site = find_prompt_state(code, name);
    auto& known = *code.mutable_schemas();
    const auto earlier = std::find_if(known.begin(), known.end(), [&](const pb::Program::Schema& schema) {
      return schema.machine() == site.first && schema.state() == site.second;
    });
    pb::Program::Schema& schema = earlier != known.end() ? *earlier : *known.Add();
    schema.set_machine(site.first);
    schema.set_state(site.second);
    schema.set_document(encode_value(read_schema(path).document()));
  }
}

void check_outputs(const pb::Options& options, const pb::Program& code) {
  if (!options.checkpoint().empty()) {
    try {
      const atomic_file trial{options.checkpoint()};
    } catch (const std::system_error& cause) {
      throw input_error{{.code = "bad-output",
                         .message = cause.what(),
                         .remedy = advise("choose-another", {{"option", "checkpoint"}})}};
    }
  }
  if (options.output().empty()) {
    return;
  }
  const row_writer trial{options.output()};
  std::vector<std::string> fan_outs;
  for (const auto& [name, each] : decode_program(code).machines) {
    for (const machine_state& state : each.states) {
      if (state.fans_out()) {
        fan_outs.push_back(state.name);
      }
    }
  }
  for (const std::string& path : exported_states(options)) {
    const std::string label = split(path, '/').back();
    const std::string state = label.substr(0, label.find('@'));
    if (fan_outs.empty() || (!state.empty() && std::ranges::count(fan_outs, state) == 0)) {
      throw input_error{
          {.code = "no-fan-out",
           .message = "the output has a row for each branch, and there is no `over` or `sample` state" +
                      (state.empty() ? "" : " called '" + state + "'"),
           .remedy = suggest(state, fan_outs, "redirect the printed result instead: > result.json")}};
    }
  }
}

}  // namespace mkfan
