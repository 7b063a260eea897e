#include "frontends/http/row_routes.hpp"

#include "base/text.hpp"
#include "frontends/http/replies.hpp"

namespace mkfan::serving {
namespace {

constexpr std::uint64_t usual_rows = 100;
constexpr std::uint64_t most_rows = 1000;

rows_request rows_asked(const std::string& run, const web_request& request) {
  row_filter filter{.text = request.parameter("q"), .field = request.parameter("field")};
  if (const std::string statuses = request.parameter("status"); !statuses.empty()) {
    std::ranges::transform(split(statuses, ','), std::back_inserter(filter.statuses), row_status_named);
  }
  if (request.parameters.contains("label")) {  // An empty label is one too.
    filter.label = request.parameter("label");
  }
  return {run, request.parameter("state"), std::move(filter)};
}

}  // namespace

web_reply get_rows(const row_browser& rows, const std::string& run, const web_request& request) {
  const page_request wanted{.within = {request.count("from", 0), request.count("to", UINT64_MAX)},
                            .limit = std::min(most_rows, request.count("limit", usual_rows)),
                            .from_the_end = request.parameter("last") == "true",
                            .is_brief = request.parameter("brief") == "true"};
  return json_reply(rows.page(rows_asked(run, request), wanted));
}

web_reply get_labels(row_browser& rows, const std::string& run, const web_request& request) {
  return json_reply(rows.labels({run, request.parameter("state")}));
}

web_reply get_export(const row_browser& rows, const std::string& run, const web_request& request) {
  const std::string given = request.parameter("format");
  const std::string format = given.empty() ? "csv" : given;
  byte_stream bytes = rows.download(rows_asked(run, request), format);
  return {.type = format == "csv" ? "text/csv; charset=utf-8" : "application/octet-stream",
          .stream = std::move(bytes),
          .file_name = run + "." + format};
}

}  // namespace mkfan::serving
