#include <fmt/format.h>

#include "client/project/machines.hpp"
#include "conformance/runner/runner.hpp"
#include "frontends/cli/command_line/command.hpp"
#include "frontends/cli/flags/store_flags.hpp"

namespace mkfan {
namespace {

struct conformance_arguments {
  std::vector<std::string> paths;
  store_options store;
};

struct test_arguments {
  std::string machine;
  std::string script;
};

struct verdicts {
  value_list items;
  std::size_t passed = 0;
  std::size_t failed = 0;

  [[nodiscard]] std::string tally() const { return fmt::format("{} passed, {} failed\n", passed, failed); }
  [[nodiscard]] exit_code code() const { return failed == 0 ? exit_code::done : exit_code::failed; }
};

/// In text, each case is shown as it ends. `noun` is the key of a case's name.
verdicts run_all(const std::vector<scripted_case>& cases, case_runner& runner, const char* noun,
                 terminal& term) {
  verdicts found;
  const palette paint = term.out.paint;
  for (const scripted_case& each : cases) {
    const std::vector<mismatch> differences = runner.run(each);
    ++(differences.empty() ? found.passed : found.failed);
    value_list mismatches;
    std::string text = differences.empty()
                           ? fmt::format("{} {}\n", paint(style::green, "pass"), printable_line(each.name))
                           : fmt::format("{} {} {}\n", paint(style::red, "FAIL"), printable_line(each.name),
                                         paint(style::dim, printable_line(to_string(each.where))));
    for (const mismatch& difference : differences) {
      mismatches.emplace_back(to_string(difference));
      text += "  " + printable_line(to_string(difference)) + "\n";
    }
    found.items.emplace_back(value_map{{noun, each.name},
                                       {"status", differences.empty() ? "pass" : "fail"},
                                       {"mismatches", std::move(mismatches)},
                                       {"path", each.path}});
    if (!term.json()) {
      term.out.write(text);
    } else if (!differences.empty()) {
      term.err.write(text);
    }
  }
  return found;
}

exit_code conform(const conformance_arguments& args, terminal& term) {
  const std::vector<scripted_case> cases = args.paths.empty() ? builtin_cases() : load_cases(args.paths);
  case_runner runner{args.store.uses_nats() ? std::optional{open_store(args.store)} : std::nullopt};
  const verdicts found = run_all(cases, runner, "case", term);
  term.json()
      ? term.print_json(value_map{{"passed", found.passed}, {"failed", found.failed}, {"cases", found.items}})
      : term.out.write(found.tally());
  return found.code();
}

exit_code test(const test_arguments& args, terminal& term) {
  const loaded_machines loaded = load_machines(args.machine, false);
  value_map documents;
  for (const machine_file& file : loaded.files) {
    documents.set(file.name, file.document);
  }
  const std::vector<scripted_case> scenarios = load_scenarios(args.script, loaded.top, documents);
  case_runner runner{std::nullopt};
  const verdicts found = run_all(scenarios, runner, "scenario", term);
  term.print(envelope{.command = "test",
                      .ok = found.failed == 0,
                      .items = found.items,
                      .diagnostics = loaded.warnings,
                      .summary = {{"passed", found.passed}, {"failed", found.failed}}});
  term.out.write(term.json() ? "" : found.tally());
  return found.code();
}

}  // namespace

command conformance_command() {
  command self{.name = "conformance",
               .summary = "Run the language's conformance cases, alone or on a cluster's workers",
               .examples = {"mkfan conformance", "mkfan conformance cases/ --nats nats://queue:4222"}};
  auto& args = self.runs(conform);
  self.options.add("PATH", args.paths, "Case files or folders; without any, mkfan's own cases").file();
  add_store_flags(self.options, args.store);
  return self;
}

command test_command() {
  command self{.name = "test",
               .summary = "Run a machine against scripted scenarios, with no model and no key",
               .examples = {"mkfan test machines/hello.mkl --script machines/hello.test.yaml"}};
  auto& args = self.runs(test);
  self.options.add("MACHINE", args.machine, "A .mkl file, or a machine's name").required().file();
  self.options.add("--script FILE", args.script, "The scenarios").required().file();
  return self;
}

}  // namespace mkfan
