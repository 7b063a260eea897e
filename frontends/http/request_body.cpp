#include "frontends/http/request_body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "client/options/option_table.hpp"
#include "runtime/value/json.hpp"

namespace mkfan::serving {
namespace {

using enum option_group;

[[noreturn]] void refuse_body(std::string message, std::string remedy) {
  throw input_error{{.code = "bad-body", .message = std::move(message), .remedy = std::move(remedy)}};
}

[[noreturn]] void refuse_kind(const std::string& name, const value& given, const char* wanted) {
  refuse_body(fmt::format("'{}' is {}", name, given.kind_name()), wanted);
}

void require_kind(const std::string& name, const value& given, option_type type) {
  if (type == option_type::values) {
    if (given.if_map() == nullptr) {
      refuse_kind(name, given, R"(give an object, as {"items": [1, 2]})");
    }
  } else if (const bool is_switch = type == option_type::boolean;
             is_switch != (given.if_bool() != nullptr) || given.is_list() || given.if_map() != nullptr) {
    refuse_kind(name, given, is_switch ? "give true or false" : "give text or a number");
  }
}

/// A field that is no option of the run. Null counts as absent.
const value& field(const value_map& body, const std::string& name, option_type type) {
  if (!body[name].is_null()) {
    require_kind(name, body[name], type);
  }
  return body[name];
}

std::string text_field(const value_map& body, const std::string& name) {
  const value& given = field(body, name, option_type::text);
  return given.is_null() || given.if_string() != nullptr ? given.text() : to_json(given);
}

/// By the name of its field. The context's is `values`, since it takes many at once.
std::map<std::string, const run_option*> remote_options(std::initializer_list<option_group> groups) {
  std::map<std::string, const run_option*> offered;
  for (const run_option& row : option_table()) {
    if (row.is_remote && std::ranges::count(groups, row.group) != 0) {
      offered.emplace(row.group == context ? "values" : row.name, &row);
    }
  }
  return offered;
}

[[noreturn]] void refuse_unknown(const std::string& name, const std::vector<std::string>& known) {
  const std::optional<std::string> near = nearest_name(name, known);
  refuse_body(fmt::format("unknown field '{}'", name),
              near ? fmt::format("did you mean '{}'?", *near)
                   : fmt::format("the fields are: {}", fmt::join(known, ", ")));
}

/// `known` are the fields that the caller reads.
run_options read_options(const value_map& body, std::initializer_list<option_group> groups,
                         std::vector<std::string> known) {
  const std::map<std::string, const run_option*> offered = remote_options(groups);
  for (const auto& each : offered) {
    known.push_back(each.first);
  }
  run_options options;
  for (const auto& [name, given] : body) {
    if (std::ranges::count(known, name) == 0) {
      refuse_unknown(name, known);
    }
    const auto row = offered.find(name);
    if (row == offered.end() || given.is_null()) {
      continue;
    }
    require_kind(name, given, row->second->type);
    if (const run_option::complaint wanted = row->second->set(given, options)) {
      refuse_body(fmt::format("'{}' takes {}", name, *wanted), "");
    }
  }
  return options;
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
  run_options options =
      read_options(body, {list, identity, context, host, rule, limit, saving}, {"machine", "source"});
  const std::string name = text_field(body, "machine");
  std::string source = text_field(body, "source");
  if (name.empty() == source.empty() || name.find_first_of("/.") != std::string::npos) {
    refuse_body("a run needs either 'machine' or 'source', and takes no path",
                "give a name that `mkfan machines` lists as 'machine', or a machine's text as 'source'");
  }
  loaded_machines machines = name.empty()
                                 ? load_machines_from_source(std::move(source), "source", options.strict)
                                 : load_machines(name, options.strict);
  return {std::move(machines), std::move(options)};
}

cause_filter read_cause_filter(const std::string& only, const std::string& cause) {
  if (!only.empty() && !cause.empty()) {
    refuse_body("both 'only' and 'cause' were given",
                "give a part of an error as 'only', or all of it as 'cause'");
  }
  return cause.empty() ? cause_filter{only} : cause_filter{cause, true};
}

resume_request read_resume(const value_map& body, const std::string& run, bool redo_failures) {
  std::vector<std::string> own{"answer", "question_id", "force"};
  if (redo_failures) {
    own.insert(own.end(), {"only", "cause"});
  }
  resume_request request{.run = run, .redo_failures = redo_failures, .needs_room = true};
  request.options = read_options(body, {context, host, rule, limit, saving}, std::move(own));
  request.only = read_cause_filter(text_field(body, "only"), text_field(body, "cause"));
  if (body.contains("answer")) {
    request.answer = body["answer"];
  }
  request.question_id = text_field(body, "question_id");
  request.force = field(body, "force", option_type::boolean).truthy();
  return request;
}

run_limits read_limits(const value_map& body) {
  const run_limits limits = read_options(body, {limit}, {});
  if (limits == run_limits{}) {
    refuse_body("no limit was given", R"(send one or more, as {"concurrency": 200})");
  }
  return limits;
}

}  // namespace mkfan::serving
