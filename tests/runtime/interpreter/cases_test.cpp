#include <gmock/gmock.h>

#include "base/files/files.hpp"
#include "base/files/temporary_folder.hpp"
#include "client/project/machines.hpp"
#include "conformance/format/setup.hpp"
#include "conformance/oracle/oracle.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/host/list_tools.hpp"
#include "tests/support/sequential_run.hpp"
#include "tests/support/values.hpp"
#include "wire/lists/stored_lists.hpp"
#include "wire/local/local.hpp"

namespace mkfan {
namespace {

/// A case's lists are short enough to stay resident, so nothing has to be read back from the store.
class case_lists : public memory_chunks {
public:
  std::unique_ptr<list_builder> new_list() override { return real().new_list(); }
  std::unique_ptr<grouping> new_grouping() override { return real().new_grouping(); }

private:
  stored_lists& real() { return real_ ? *real_ : real_.emplace(open_local(folder_.path()).blobs, "case"); }

  temporary_folder folder_;
  std::optional<stored_lists> real_;
};

/// With `per_chunk`, every group's lists are stored, and the interpreter has to ask for each chunk.
std::vector<std::string> mismatches_of(const scripted_case& scripted, std::size_t per_chunk) {
  scripted_oracle oracle{scripted.script};
  case_lists stored;
  const auto answer = [&](const call_request& call) {
    if (const auto* tool = std::get_if<tool_request>(&call.what);
        tool != nullptr && is_list_tool(tool->call.name) && !oracle.scripts_tool(tool->call.name)) {
      return call_list_tool(tool->call.name, tool->call.input, stored);
    }
    return std::visit(overloaded{[&](const hook_call& hook) { return oracle.answer(hook); },
                                 [](const person_request& /*asked*/) { return call_result{}; },
                                 [&](const auto& other) { return oracle.answer(other.call); }},
                      call.what);
  };
  sequential_run run{program_of(scripted), answer, stored};
  if (per_chunk != 0) {
    run.make_list = [&](const value_list& items) { return stored.store(items, per_chunk); };
  }
  const outcome ended = run.run(plan_of(scripted));
  std::vector<std::string> lines;
  for (const mismatch& each : match(scripted, ended, run.frames().at(0).context, stored)) {
    lines.push_back(to_string(each));
  }
  return lines;
}

void expect_all_pass(const std::vector<scripted_case>& cases) {
  EXPECT_FALSE(cases.empty());
  for (const scripted_case& each : cases) {
    for (const std::size_t per_chunk : {0, 2}) {
      EXPECT_THAT(mismatches_of(each, per_chunk), testing::IsEmpty())
          << each.path << ": " << each.name << ", items in a chunk: " << per_chunk;
    }
  }
}

TEST(Cases, BuiltInOnesPass) {
  expect_all_pass(builtin_cases());
}

TEST(Cases, EveryShippedMachineLintsCleanAndPassesItsScenarios) {
  for (const std::string folder : {"std", "starter", "examples", "console"}) {
    const std::vector<std::string> paths = files_in(MKFAN_SOURCE_DIR "/machines/" + folder, {".mkl"});
    EXPECT_FALSE(paths.empty()) << folder;
    for (const std::string& path : paths) {
      for (const diagnostic& finding : inspect_machine(path, {.strict = true, .lint = true})) {
        EXPECT_EQ(finding.level, severity::note) << to_string(finding, command_line_wording);
      }
      const loaded_machines loaded = load_machines(path, true);
      value_map documents;
      for (const machine_file& file : loaded.files) {
        documents.set(file.name, file.document);
      }
      expect_all_pass(load_scenarios(path.substr(0, path.rfind('.')) + ".test.yaml", loaded.top, documents));
    }
  }
}

}  // namespace
}  // namespace mkfan
