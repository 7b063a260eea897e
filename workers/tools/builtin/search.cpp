#include "workers/tools/builtin/search.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "runtime/value/format.hpp"
#include "runtime/value/json.hpp"
#include "workers/http/redaction.hpp"
#include "workers/tools/builtin/observation.hpp"
#include "workers/tools/exchange.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::seconds search_timeout{30};

value request_for(const std::string& query, const value& input) {
  if (query.empty()) {
    throw tool_refusal{"the query is empty"};
  }
  value_map request{{"query", query},
                    {"max_results", std::clamp<std::int64_t>(input_number(input, "max_results", 5), 1, 10)}};
  if (const std::int64_t days = input_number(input, "days", 0); days != 0) {
    request.set("days", std::clamp<std::int64_t>(days, 1, 365));
  }
  if (const std::string topic = ascii_lower(trim(input["topic"].text()));
      topic == "general" || topic == "news" || topic == "finance") {
    request.set("topic", topic);
  }
  return request;
}

/// Results pile up in later prompts, so each field is cut.
value_list results_in(const value& reply, std::size_t most) {
  if (!reply["results"].is_list()) {
    throw tool_refusal{"search failed: the reply holds no list of results"};
  }
  value_list results;
  for (const value& hit : reply["results"].items()) {
    const auto cut = [&](std::string_view name, std::size_t chars) {
      return format_value(hit[name], no_chunks(), chars).text;
    };
    value_map result{
        {"title", cut("title", 300)}, {"url", cut("url", 500)}, {"snippet", cut("content", 800)}};
    if (hit["published_date"].truthy()) {
      result.set("published_date", cut("published_date", 64));
    }
    results.emplace_back(std::move(result));
  }
  results.resize(std::min(results.size(), most));
  return results;
}

class web_search {
public:
  explicit web_search(const search_settings& settings)
      : key_{settings.key},
        client_{{.url = settings.url,
                 .headers = {"Authorization: Bearer " + key_},
                 .ca_file = settings.ca_file}} {}

  std::string observe(const tool_attempt& attempt) {
    const std::string query = input_text(attempt.input["query"], attempt.chunks);
    observation seen{.tool = "search", .stub = key_.empty(), .fields = {{"query", query}}};
    value_list results;
    try {
      require_key();
      const value request = request_for(query, attempt.input);
      http_reply reply =
          post_and_wait(client_, {.body = to_json(request), .deadline = search_timeout}, attempt.abandoned);
      if (const std::string cause = failure_of(reply, key_); !cause.empty()) {
        seen.retryable = is_passing_failure(reply);
        throw tool_refusal{"search failed: " + cause};
      }
      scrub_key(reply.body, key_);
      results = results_in(parse_input_json(to_valid_utf8(reply.body)).value_or(value{}),
                           static_cast<std::size_t>(request["max_results"].integer_or(0)));
    } catch (const tool_refusal& refusal) {
      seen.error = refusal.what();
    }
    seen.fields.set("results", std::move(results));
    return to_json(seen);
  }

private:
  void require_key() const {
    if (key_.empty()) {
      throw tool_refusal{fmt::format(
          "search is not bound, so nothing was searched; set {} or add bindings.tools.search to runtime.yaml",
          search_key_variable)};
    }
    if (!fits_in_header(key_)) {
      throw tool_refusal{fmt::format("{} holds a character that no key has", search_key_variable)};
    }
  }

  std::string key_;
  http_client client_;
};

}  // namespace

tool_function make_search(const search_settings& settings) {
  return [search = std::make_shared<web_search>(settings)](const tool_attempt& attempt) {
    return call_result{.text = search->observe(attempt)};
  };
}

}  // namespace mkfan
