#include "runtime/check/check.hpp"

#include <algorithm>
#include <array>

#include "runtime/check/passes.hpp"

namespace mkfan {

std::vector<diagnostic> check_machine(const yaml_document& document, machine_catalog& catalog,
                                      check_options options) {
  findings found{document};
  for (const diagnostic& warning : document.warnings) {
    found.add(warning);
  }
  check_schema(found);
  const machine subject = build_machine(document.root);
  if (!subject.states.empty()) {
    check_references(found, subject, catalog, options.strict);
    check_flow(found, subject);
    check_items_read(found, subject);
    if (options.lint) {
      lint_gates(found, subject, catalog);
      lint_outputs(found, subject);
    }
  }
  return found.take();
}

bool is_lint_finding(const diagnostic& finding) {
  constexpr std::array codes{"dead-gate",           "only-repair-gates", "repair-catch-all",
                             "prose-escalation",    "unguarded-effect",  "unread-output",
                             "unknown-placeholder", "not-a-list"};
  return finding.level != severity::error &&
         std::find(codes.begin(), codes.end(), finding.code) != codes.end();
}

bool is_prompt_warning(const diagnostic& finding) {
  return finding.code == "unquoted-hash" || finding.code == "yaml-surprise" || finding.code == "unread-item";
}

}  // namespace mkfan
