#include "workers/tools/bound/transports.hpp"

#include <fmt/format.h>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/http/redaction.hpp"

namespace mkfan {
namespace {

void hide_secrets(const binding& bound, std::string& text) {
  for (const std::string& secret : bound.secrets) {
    scrub_key(text, secret);
  }
}

std::string with_doubt(const binding& bound, const std::string& cause) {
  return bound.traits.read_only ? cause : cause + "; it may have taken effect";
}

call_result as_verdict(const std::string& answer) {
  const std::string word = ascii_lower(trim(answer));
  return word == "true" || word == "false"
             ? call_result{.text = word}
             : failed_call(fmt::format("answered '{}', not true or false", first_code_points(answer, 60)));
}

call_result as_value(const binding& bound, std::string output) {
  const auto parsed = parse_input_json(output);
  if (!parsed) {
    return failed_call(with_doubt(bound, fmt::format("its output is not JSON at byte {}: {}",
                                                     parsed.error().offset, parsed.error().message)));
  }
  return {.text = std::move(output), .data = *parsed};
}

call_result finish(const binding& bound, call_result result) {
  hide_secrets(bound, result.text);
  if (const auto bad = find_invalid_utf8(result.text); bad && result.status == call_status::ok) {
    result = failed_call(with_doubt(bound, fmt::format("its output is not UTF-8 at byte {}", *bad)));
  }
  result.text = to_valid_utf8(result.text);
  if (bound.is_hook && result.status == call_status::ok) {
    result = as_verdict(result.text);
  }
  if (bound.traits.gives_value && result.status == call_status::ok) {
    result = as_value(bound, std::move(result.text));
  }
  if (result.status != call_status::ok) {
    result.text =
        one_line_cause(fmt::format("{} '{}': {}", bound.is_hook ? "hook" : "tool", bound.name, result.text));
  }
  return result;
}

tool_function transport_for(const binding& bound, mcp_servers& servers) {
  if (bound.kind == binding_kind::command) {
    return [bound](const tool_attempt& attempt) { return run_command(bound, attempt); };
  }
  return bound.kind == binding_kind::http ? make_http_function(bound) : make_mcp_function(bound, servers);
}

}  // namespace

tool_function make_bound_function(const binding& bound, mcp_servers& servers) {
  return [bound, transport = transport_for(bound, servers)](const tool_attempt& attempt) {
    return finish(bound,
                  bound.traits.problem.empty() ? transport(attempt) : failed_call(bound.traits.problem));
  };
}

std::optional<std::string> whole_input(const tool_attempt& attempt) {
  return to_json_within(attempt.input, attempt.chunks, limits::tool_input_bytes);
}

call_result input_too_large() {
  return failed_call(fmt::format("the input is larger than {} bytes; a command binding takes any size",
                                 limits::tool_input_bytes));
}

call_result output_too_large(const binding& bound) {
  return failed_call(with_doubt(
      bound, fmt::format("the output is larger than max_output_bytes ({})", bound.max_output_bytes)));
}

call_result timed_out(const binding& bound) {
  return failed_call(with_doubt(bound, fmt::format("no answer within timeout_seconds ({:g})",
                                                   std::chrono::duration<double>{bound.timeout}.count())));
}

call_result cannot_start(const binding& bound, const std::error_code& cause) {
  using std::errc;
  const bool passes = cause == errc::resource_unavailable_try_again || cause == errc::not_enough_memory ||
                      cause == errc::too_many_files_open || cause == errc::too_many_files_open_in_system;
  // The program itself was found when the config was read, so what is missing is its interpreter.
  const char* hint = cause == errc::no_such_file_or_directory
                         ? "; check its #! line, and for Windows line endings"
                     : cause == errc::executable_format_error ? "; a script needs a #! line"
                                                              : "";
  return {
      .status = passes ? call_status::transient : call_status::failed,
      .text = fmt::format("cannot start {}: {}{}", bound.program.arguments.front(), cause.message(), hint)};
}

call_result interrupted(const binding& bound, const std::string& cause) {
  return {.status = bound.traits.idempotent ? call_status::transient : call_status::failed,
          .text = with_doubt(bound, cause)};
}

std::string with_last_words(const binding& bound, const std::string& cause, std::string words) {
  constexpr std::size_t shown = 240;
  hide_secrets(bound, words);
  words = to_valid_utf8(words);
  const std::string_view all = trim(words);
  const std::string_view end = last_code_points(all, shown);
  return end.empty() ? cause : fmt::format("{}: {}{}", cause, end.size() < all.size() ? "…" : "", end);
}

}  // namespace mkfan
