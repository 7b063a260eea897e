#include "frontends/agent/shared/fitted_result.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {

value_map fitted_result(run_reader& reader, bool with_trace, std::size_t most_chars) {
  const value_map whole = result_of(reader, outcome_of(reader), with_trace);
  const auto length_of = [&](const value& part) {
    return count_code_points(json_head(part, reader.content(), most_chars + 1));
  };
  const std::size_t result_chars = length_of(whole["result"]);
  value_map fitted;
  std::vector<std::string> omitted;
  for (const auto& [key, content] : whole) {
    if (key == "result" && result_chars > most_chars) {
      fitted.set("result_start", json_head(content, reader.content(), most_chars));
      omitted.push_back(key);
    } else if (key == "trace" && result_chars + length_of(content) > most_chars) {
      omitted.push_back(key);
    } else {
      fitted.set(key, materialize(content, reader.content()));
    }
  }
  if (!omitted.empty()) {
    fitted.set("omitted", fmt::format("too long to give here: {}; `mkfan result {}` prints it all",
                                      fmt::join(omitted, ", "), reader.id()));
  }
  return fitted;
}

}  // namespace mkfan
