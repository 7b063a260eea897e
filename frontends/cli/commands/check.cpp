#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/files/files.hpp"
#include "base/human.hpp"
#include "base/text.hpp"
#include "client/project/machines.hpp"
#include "frontends/cli/command_line/command.hpp"

/// `check` and `lint`, which differ only in what they look for.
namespace mkfan {
namespace {

struct check_arguments {
  std::vector<std::string> machines;
  check_options options;
};

std::vector<std::string> with_folders_opened(const std::vector<std::string>& named) {
  std::vector<std::string> machines;
  for (const std::string& each : named) {
    const std::vector<std::string> inside = is_folder(each) ? project_machine_files(each) : std::vector{each};
    machines.insert(machines.end(), inside.begin(), inside.end());
  }
  return machines;
}

bool counts_as_lint(const diagnostic& finding) {
  return is_lint_finding(finding) || is_prompt_warning(finding);
}

/// mklang's entry for one file.
value item_of(const std::string& machine, const std::vector<diagnostic>& found, bool lint) {
  value_list errors;
  value_list warnings;
  value_list lints;
  for (const diagnostic& each : found) {
    value_list& group = each.level == severity::error  ? errors
                        : lint && counts_as_lint(each) ? lints
                                                       : warnings;
    group.emplace_back((each.level == severity::note ? "note: " : "") + to_valid_utf8(each.message));
  }
  const char* status = found.empty() ? "ok" : errors.empty() ? "warning" : "error";
  value_map item{
      {"path", to_valid_utf8(machine)}, {"status", status}, {"errors", errors}, {"warnings", warnings}};
  if (lint) {
    item.set("findings", lints);
  }
  return item;
}

/// As in mklang, `lint --strict` fails on its own warnings, and not on those of `check`.
bool fails(const diagnostic& finding, check_options options) {
  return finding.level == severity::error ||
         (options.strict && options.lint && finding.level == severity::warning && counts_as_lint(finding));
}

/// The same for one finding in a file that was named and was also found as a callee.
std::string identity_of(diagnostic finding) {
  if (!finding.where.file.empty()) {
    finding.where.file = std::filesystem::absolute(finding.where.file).lexically_normal();
  }
  return to_string(finding, {});
}

std::size_t count_of(severity level, const envelope& report) {
  return std::count_if(report.diagnostics.begin(), report.diagnostics.end(),
                       [&](const diagnostic& each) { return each.level == level; });
}

std::string closing_line(const envelope& report, palette paint) {
  std::vector<std::string> counts{counted(report.items.size(), "machine")};
  for (const severity level : {severity::error, severity::warning, severity::note}) {
    if (const std::size_t count = count_of(level, report); count != 0) {
      counts.push_back(counted(count, to_string(level)));
    }
  }
  return fmt::format("{}: {}\n", report.ok ? paint(style::green, "ok") : paint(style::red, "failed"),
                     fmt::join(counts, ", "));
}

exit_code check_machines(const check_arguments& args, terminal& term) {
  envelope report{.command = args.options.lint ? "lint" : "check"};
  exit_code failure = exit_code::failed;
  std::set<std::string> reported;  // Each caller of a broken machine repeats its errors.
  for (const std::string& machine : with_folders_opened(args.machines)) {
    std::vector<diagnostic> found;
    try {
      found = inspect_machine(machine, args.options);
    } catch (const input_error& unreadable) {
      found = unreadable.findings();
      failure = exit_code::bad_input;
    }
    report.items.push_back(item_of(machine, found, args.options.lint));
    for (diagnostic& each : found) {
      report.ok &= !fails(each, args.options);
      if (reported.insert(identity_of(each)).second) {
        report.diagnostics.push_back(std::move(each));
      }
    }
  }
  report.summary = {{"files", report.items.size()},
                    {"errors", count_of(severity::error, report)},
                    {"warnings", count_of(severity::warning, report)}};
  if (args.options.lint) {
    report.summary.set("findings",
                       std::count_if(report.diagnostics.begin(), report.diagnostics.end(), counts_as_lint));
  }
  term.print(report);
  if (!term.json()) {
    term.out.write(closing_line(report, term.out.paint));
  }
  return report.ok ? exit_code::done : failure;
}

command with_check_options(command self, bool lint, std::string_view strict_help) {
  auto& args = self.runs(check_machines);
  args.options.lint = lint;
  self.options.add("MACHINE", args.machines, "One or more .mkl files, names or project folders")
      .required()
      .file();
  self.options.add("--strict", args.options.strict, strict_help);
  return self;
}

}  // namespace

command check_command() {
  return with_check_options({.name = "check",
                             .summary = "Find the errors in machines, without running them",
                             .examples = {"mkfan check machines/hello.mkl", "mkfan check ."}},
                            false, "Fail on an unknown language version");
}

command lint_command() {
  return with_check_options({.name = "lint",
                             .summary = "Check machines, and find what is legal but probably unintended",
                             .examples = {"mkfan lint machines/hello.mkl", "mkfan lint --strict ."}},
                            true, "Fail on the warnings that lint adds, and on an unknown language version");
}

}  // namespace mkfan
