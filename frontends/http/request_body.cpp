#include "frontends/http/request_body.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::serving {
namespace {

/// Of `add_run_flags`, beside the limits. A flag that is not listed stays out of reach.
const key_set rule_fields{"provider", "budget",      "on_overflow",    "prompt_value_chars",
                          "hitl",     "on_truncate", "untrusted_flow", "strict",
                          "compat",   "cache",       "on_empty",       "judge_fallback"};

[[noreturn]] void refuse_body(std::string message, std::string remedy) {
  throw input_error{{.code = "bad-body", .message = std::move(message), .remedy = std::move(remedy)}};
}

std::string field_name(const option& flag) {
  std::string name = flag.name.substr(2);
  std::replace(name.begin(), name.end(), '-', '_');
  return name;
}

/// The fields that one route takes.
class field_reader {
public:
  template <class T>
  void add(std::string_view spelling, T& target) {
    allow(options_.add(spelling, target, ""));
  }
  void add_limits(pb::Limits& limits) {
    option_list declared;
    add_limit_flags(declared, limits);
    for (const option& each : declared) {
      allow(each);
    }
  }
  void add_rules_and_limits(run_flags& flags) {
    option_list declared;
    add_run_flags(declared, flags);
    for (const option& each : declared) {
      if (rule_fields.contains(field_name(each))) {
        allow(each);
      }
    }
    add_limits(flags.limits);
  }

  /// `others` are the fields that the caller reads.
  void read(const value_map& body, std::vector<std::string> others) const {
    for (const auto& [name, given] : body) {
      if (const auto found = by_name_.find(name); found != by_name_.end()) {
        store(found->second, name, given);
      } else if (std::find(others.begin(), others.end(), name) == others.end()) {
        refuse_unknown(name, std::move(others));
      }
    }
  }

private:
  void allow(const option& flag) { by_name_.emplace(field_name(flag), flag); }

  static void store(const option& flag, const std::string& name, const value& given) {
    if (given.is_null()) {
      return;
    }
    if (flag.is_flag() != (given.if_bool() != nullptr) || given.is_list() || given.if_map() != nullptr) {
      refuse_body(fmt::format("'{}' is {}", name, given.kind_name()),
                  flag.is_flag() ? "give true or false" : "give text or a number");
    }
    flag.store(flag, given.if_string() != nullptr ? given.text() : to_json(given));
  }

  [[noreturn]] void refuse_unknown(const std::string& name, std::vector<std::string> known) const {
    for (const auto& [each, flag] : by_name_) {
      known.push_back(each);
    }
    const std::optional<std::string> near = nearest_name(name, known);
    refuse_body(fmt::format("unknown field '{}'", name),
                near ? fmt::format("did you mean '{}'?", *near)
                     : fmt::format("the fields are: {}", fmt::join(known, ", ")));
  }

  option_list options_;
  std::map<std::string, option> by_name_;
};

value_map values_in(const value_map& body) {
  const value& given = body["values"];
  if (!given.is_null() && given.if_map() == nullptr) {
    refuse_body(fmt::format("'values' is {}", given.kind_name()), R"(give an object, as {"items": [1, 2]})");
  }
  for (const auto& [path, content] : given.entries()) {
    if (path.empty() || split(path, '.').size() > limits::nesting_depth) {
      refuse_body("a key of 'values' is empty, or nested too deeply", "use a path of 1 to 100 parts");
    }
  }
  return given.entries();
}

}  // namespace

value_map parse_body(std::string_view text) {
  const auto parsed = parse_input_json(trim(text).empty() ? "{}" : text);
  if (!parsed) {
    refuse_body(
        fmt::format("the body is not JSON at byte {}: {}", parsed.error().offset, parsed.error().message),
        "send one JSON object, in UTF-8");
  }
  if (parsed->if_map() == nullptr) {
    refuse_body(fmt::format("the body is {}", parsed->kind_name()), "send a JSON object");
  }
  return parsed->entries();
}

launch_request read_submission(const value_map& body) {
  launch_request request;
  request.values = values_in(body);
  std::string name;
  std::string source;
  field_reader fields;
  fields.add("--machine NAME", name);
  fields.add("--source TEXT", source);
  fields.add("--run-id ID", request.flags.run_id);
  fields.add_rules_and_limits(request.flags);
  fields.read(body, {"values"});
  if (name.empty() == source.empty() || name.find_first_of("/.") != std::string::npos) {
    refuse_body("a run needs either 'machine' or 'source', and takes no path",
                "give a name that `mkfan machines` lists as 'machine', or a machine's text as 'source'");
  }
  request.machines = name.empty()
                         ? load_machines_from_source(std::move(source), "source", request.flags.strict)
                         : load_machines(name, request.flags.strict);
  return request;
}

resume_request read_resume(const value_map& body, const std::string& run, bool redo_failures) {
  resume_request request{.run = run, .redo_failures = redo_failures};
  request.values = values_in(body);
  field_reader fields;
  fields.add("--force", request.force);
  if (redo_failures) {
    fields.add("--only CAUSE", request.only_cause);
  }
  fields.add_rules_and_limits(request.flags);
  fields.read(body, {"values", "answer"});
  return request;
}

pb::Limits read_limits(const value_map& body) {
  pb::Limits limits;
  field_reader fields;
  fields.add_limits(limits);
  fields.read(body, {});
  if (limits.ByteSizeLong() == 0) {
    refuse_body("no limit was given", R"(send one or more, as {"concurrency": 200})");
  }
  return limits;
}

}  // namespace mkfan::serving
