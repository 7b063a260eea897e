#include "frontends/agent/shared/fitted_result.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/inspect/task_replay.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

run_position position_of(run_reader& reader) {
  group_view root = reader.root();
  const task_replay replayed{reader.task(root, 0), reader.content()};
  const frame& top = replayed.machine()->current();
  run_position where{top.trace, top.state, top.steps};
  if (const open_group* leading = leading_group(reader.state())) {
    where.done = leading->finished_count();
    where.total = leading->header().width();
  }
  return where;
}

}  // namespace

followed_run::followed_run(const run_store& store, launched_run run, std::function<void()> on_end)
    : store_{store}, reader_{store.open(run.id)}, driver_{store, std::move(run), std::move(on_end)} {}

void followed_run::pause() {
  if (!std::exchange(pausing_, true)) {
    driver_.drives() ? driver_.interrupt()
                     : store_.steer(reader_.run().id, stop_request(pb::SUSPENDED, interrupted_error));
  }
}

const run_position& followed_run::look() {
  try {
    if (reader_.refresh() && seen_ != reader_.run().last) {
      position_ = position_of(reader_);
      seen_ = reader_.run().last;
    }
  } catch (const store_unavailable&) {
    seen_ = 0;
  }
  return position_;
}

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
                                      fmt::join(omitted, ", "), reader.run().id));
  }
  return fitted;
}

}  // namespace mkfan
