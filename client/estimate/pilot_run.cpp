#include "client/estimate/pilot_run.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "client/estimate/rows.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

void refuse_effects(const pb::Needs& needs) {
  const key_set harmless{needs.read_only_tools().begin(), needs.read_only_tools().end()};
  for (const std::string& tool : needs.tools()) {
    if (!harmless.contains(tool)) {
      throw input_error{{.code = "pilot-has-effects",
                         .message = fmt::format("a pilot could run the tool '{}', which has an effect", tool),
                         .remedy = advise("pilot-has-effects")}};
    }
  }
}

/// A list that prompts show, such as one of categories, makes every call longer, so it has to stay whole.
bool is_only_shown(const machine& top, const std::string& path) {
  const auto names_it = [&](const text_template& text) {
    return std::any_of(text.placeholders.begin(), text.placeholders.end(),
                       [&](const placeholder& name) { return name.path == path; });
  };
  bool shown = false;
  for (const machine_state& state : top.states) {
    if (state.over && names_it(*state.over)) {
      return false;
    }
    shown = shown || names_it(state.prompt);
  }
  return shown;
}

class pilot_meter {
public:
  explicit pilot_meter(run_reader& reader) : reader_{reader} {}

  /// `single` has one task: the top machine, or a plain callee.
  void collect(group_view& single, std::vector<pilot_fan_out>& found) {
    for (group_view& group : reader_.children(reader_.task(single, 0))) {
      if (group.header().kind() == pb::CALL) {
        collect(group, found);
      } else if (group.header().kind() == pb::FAN_OUT && group.header().width() > 0) {
        found.push_back(measure(group));
      }
    }
  }

private:
  pilot_fan_out measure(group_view& group) {
    pilot_fan_out measured{reader_.content().load_plan(group.header().plan())->machine,
                           group.header().label()};
    for (std::uint64_t index = 0; index < group.header().width(); ++index) {
      const task_record branch = reader_.task(group, index);
      const value result = branch.row ? decode_outcome(branch.row->outcome()).result : value{};
      measured.branches.push_back({materialize(branch.item, reader_.content()),
                                   materialize(result, reader_.content()), took(branch)});
    }
    return measured;
  }

  demand took(const task_record& record) {
    demand total;
    for (const pb::Answer& each : record.past.history().answers()) {
      total =
          total + (each.has_group() ? took(group_view{each.group(), reader_.content()}) : took(each.call()));
    }
    return total;
  }

  demand took(group_view group) {
    demand total;
    double slowest = 0;
    for (std::uint64_t index = 0; index < group.header().width(); ++index) {
      const demand branch = took(reader_.task(group, index));
      total = total + branch;
      slowest = std::max(slowest, branch.seconds);
    }
    total.seconds = slowest;
    return total;
  }

  /// A tool or a hook names no model, and takes only time.
  [[nodiscard]] static demand took(const pb::Call& call) {
    const double seconds = call.attempt_ms().empty() ? 0 : *call.attempt_ms().rbegin() / 1e3;
    return {.calls = call.model().empty() ? 0.0 : 1.0,
            .input_tokens = static_cast<double>(call.input_tokens()),
            .output_tokens = static_cast<double>(call.output_tokens()),
            .usd = static_cast<double>(call.nano_usd()) / nanos_per_usd,
            .call_seconds = seconds,
            .seconds = seconds};
  }

  run_reader& reader_;
};

}  // namespace

launch_request pilot_request(launch_request whole, const run_setup& prepared, std::size_t rows,
                             content_reader& content) {
  refuse_effects(prepared.terms.needs());
  if (whole.options.lists.empty()) {
    throw input_error{{.code = "bad-usage",
                       .message = "the pilot has no list to choose rows from",
                       .remedy = advise("pilot-needs-list")}};
  }
  const std::shared_ptr<const program> code = content.load_program(prepared.top.rules.program);
  value_map context = prepared.top.context;
  for (const pb::Manifest::Input& input : prepared.terms.manifest().inputs()) {
    value list = context;
    for (const std::string& key : split(input.key(), '.')) {
      list = value{list[key]};
    }
    const bool stays_whole = is_only_shown(*code->find_machine(prepared.top.machine), input.key());
    // In chunks, the rows are not checked again for a field that only other rows have.
    const value chosen = spread_by_length(list, stays_whole ? list_size(list) : rows, content);
    for (const value& row : chosen.items()) {
      if (const picture* shown = row["image"].if_picture()) {
        whole.pictures.emplace(shown->hash, *content.share_bytes(shown->hash));
      }
    }
    context = with_path(std::move(context), input.key(), chunked_list{chunks_of(chosen)});
  }
  run_options& options = whole.options;
  options.agree.reset();
  options.cheap.reset();
  options.field.clear();
  options.lists.clear();
  options.values.clear();
  options.sample.reset();
  options.seed.reset();
  for (const auto& [key, given] : context) {
    options.values.push_back({key, given});
  }
  options.budget = options.budget.value_or(step_budget{});
  options.hitl = false;
  options.cache = false;  // A hit would measure nothing, and the other savings are reckoned from plain calls.
  options.pack.reset();
  options.prefix_cache.reset();
  options.batch.reset();
  options.deadline.reset();
  return whole;
}

std::vector<pilot_fan_out> measure_pilot(run_reader& reader) {
  std::vector<pilot_fan_out> found;
  group_view top = reader.root();
  pilot_meter{reader}.collect(top, found);
  return found;
}

}  // namespace mkfan
