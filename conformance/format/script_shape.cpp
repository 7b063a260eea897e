#include "conformance/format/script_shape.hpp"

#include <fmt/format.h>

#include "runtime/check/shape.hpp"

namespace mkfan {
namespace {

using enum field_type;

/// Other keys are allowed, because scripts keep their YAML anchors and notes under them.
shape run_shape(std::string_view noun, std::vector<field> own) {
  own.insert(own.end(), {{"description", text},
                         {"llm"},
                         {"hooks", map},
                         {"tools", map},
                         {"faults", map},
                         {"input", map},
                         {"context", map},
                         {"run"},
                         {"expect", map, 1, {}, "add 'expect: {status: done}'"}});
  return {.noun = noun, .fields = std::move(own), .null_is_absent = true, .allows_other_keys = true};
}

void check_section(findings& found, const yaml_path& path, const value& section, std::vector<field> fields) {
  if (!section.is_null()) {
    const std::string noun = "'" + path.steps.back() + "'";
    check_shape(found, path, section, {.noun = noun, .fields = std::move(fields), .null_is_absent = true});
  }
}

void check_items(findings& found, const yaml_path& path, const value& sequence, const field& rule) {
  for (std::size_t i = 0; i < sequence.items().size(); ++i) {
    check_field(found, path / i, sequence.items()[i], rule);
  }
}

void refuse(findings& found, const yaml_path& path, std::string_view wanted, std::string_view example) {
  found.at_value(path, severity::error, "invalid-value",
                 fmt::format("'{}' must be {}", to_string(path), wanted),
                 fmt::format("for example: {}", example));
}

void check_llm(findings& found, const yaml_path& path, const value& llm) {
  check_section(found, path, llm, {{"produce"}, {"judge"}, {"tokens"}});
  if (const value& replies = llm["produce"]; !replies.is_null() && !replies.is_list() && !replies.if_map()) {
    refuse(found, path / "produce", "a list or a map of replies", R"(["first reply", "second reply"])");
  }
  const value& picks = llm["judge"];
  if (!picks.is_null() && !picks.is_list() && picks.text() != "unparseable") {
    refuse(found, path / "judge", "a list of picks, or 'unparseable'", "[0, none]");
  }
  for (std::size_t i = 0; i < picks.items().size(); ++i) {
    if (picks.items()[i].if_integer() == nullptr && picks.items()[i].text() != "none") {
      refuse(found, path / "judge" / i, "a condition's number from 0, or 'none'", "[0, none]");
    }
  }
  if (!llm["tokens"].is_null() && llm["tokens"].items().size() != 2) {
    refuse(found, path / "tokens", "the input and output tokens of each reply", "[100, 20]");
  }
  check_items(found, path / "tokens", llm["tokens"], {"tokens", count});
}

void check_options(findings& found, const yaml_path& path, const value& run) {
  check_section(found, path, run,
                {{"cost_budget", count},
                 {"on_truncate", choice, 0, "report|halt"},
                 {"on_untrusted_flow", choice, 0, "report|halt"},
                 {"prompt_value_chars", count},
                 {"tool_effects", map},
                 {"escalate_suspend", flag},
                 {"suspendable", flag},
                 {"auto_budget", flag}});
  for (const auto& [tool, effect] : run["tool_effects"].entries()) {
    check_field(found, path / "tool_effects" / tool, effect, {tool, choice, 0, "read|effect"});
  }
}

void check_run(findings& found, const yaml_path& path, const value& run) {
  check_llm(found, path / "llm", run["llm"]);
  check_options(found, path / "run", run["run"]);
  for (const auto& [name, verdicts] : run["hooks"].entries()) {
    check_field(found, path / "hooks" / name, verdicts, {name, list, 1});
    check_items(found, path / "hooks" / name, verdicts, {name, flag});
  }
  for (const auto& [name, replies] : run["tools"].entries()) {
    if (replies.items().empty() && replies.entries().empty()) {
      refuse(found, path / "tools" / name, "a list or a map with an observation", R"(["42"])");
    }
  }
  for (const auto& [number, fault] : run["faults"].entries()) {
    if (number.starts_with('0') || number.find_first_not_of("0123456789") != std::string::npos ||
        fault.if_string() == nullptr) {
      refuse(found, path / "faults" / number, "a call's number from 1, with a text",
             "{1: refusal, 3: HTTP 400}");
    }
  }
  if (run["expect"].if_map() != nullptr) {
    check_section(found, path / "expect", run["expect"],
                  {{"status", choice, 0, "done|halt|suspended"},
                   {"error", text},
                   {"error_prefix", text},
                   {"result"},
                   {"at", text},
                   {"ask", text},
                   {"reply_to", text},
                   {"context", map},
                   {"trace", list}});
    check_items(found, path / "expect" / "trace", run["expect"]["trace"], {"trace step", map});
  }
}

}  // namespace

void check_case_file(findings& found) {
  static const shape fields =
      run_shape("a case", {{"case", text},
                           {"machine", map, 1, {}, "add the machine to run under 'machine:'"},
                           {"registry", map}});
  const value& root = found.document().root;
  if (root.entries().contains("scenarios")) {
    found.at_key({"scenarios"}, severity::error, "not-a-case",
                 "this is a test script, not a conformance case", advise("run-as-test"));
  } else if (check_shape(found, {}, root, fields)) {
    check_run(found, {}, root);
    for (const auto& [name, document] : root["registry"].entries()) {
      check_field(found, {"registry", name}, document, {name, map, 1});
    }
  }
}

void check_test_script(findings& found) {
  static const shape script{
      .noun = "a test script",
      .fields = {{"scenarios", list, 1, {}, "add 'scenarios:', a list of entries with 'name' and 'expect'"}},
      .allows_other_keys = true};
  static const shape scenario = run_shape("a scenario", {{"name"}, {"state", text}});
  check_shape(found, {}, found.document().root, script);
  const value_list& scenarios = found.document().root["scenarios"].items();
  for (std::size_t i = 0; i < scenarios.size(); ++i) {
    if (const yaml_path path = yaml_path{"scenarios"} / i; check_shape(found, path, scenarios[i], scenario)) {
      check_run(found, path, scenarios[i]);
    }
  }
}

}  // namespace mkfan
