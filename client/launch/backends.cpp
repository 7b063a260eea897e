#include "client/launch/backends.hpp"

#include <fmt/format.h>

#include "base/files/files.hpp"
#include "wire/codec/tasks.hpp"
#include "workers/http/client.hpp"

namespace mkfan {

std::shared_ptr<configured_backends> load_backends(const pb::Options& options, const warning_sink& warn) {
  runtime_config config =
      load_config(is_folder(options.project()) ? options.project() : ".", options.config());
  for (const diagnostic& each : config.warnings) {
    warn(each);
  }
  return std::make_shared<configured_backends>(
      std::move(config),
      tool_grants{options.workspace(), options.allow_write(), decode_guards(options.rules())},
      configured_backends::role::only_node);
}

void pin_provider(pb::Resumed& terms, configured_backends& backends, const run_store& store,
                  const warning_sink& warn) {
  pb::Options& options = *terms.mutable_options();
  if (store.is_cluster()) {
    if (options.allow_write() || !options.workspace().empty()) {
      warn({.level = severity::warning,
            .code = "worker-decides",
            .message = "a workspace and the right to write have no effect on a cluster",
            .remedy = advise("worker-decides")});
    }
    options.clear_workspace();
    options.clear_allow_write();
    return;
  }
  if (const std::string lack = backends.first_lack(terms.needs()); !lack.empty()) {
    warn({.level = severity::warning,
          .code = "unbound",
          .message = lack,
          .remedy = "bind it in runtime.yaml"});
  }
  check_descriptors(terms.limits().concurrency(), warn);
  if (terms.needs().model()) {
    const run_backends accepted = backends.backends_for(terms.needs());
    *terms.mutable_pin() = pin_of(accepted);
    terms.mutable_needs()->set_provider(terms.pin().provider());
    for (const route& each : accepted.routes) {
      if (each.model) {
        require_prices(terms.limits(), pin_of(each.provider));
      }
    }
  }
}

void require_tools_set_up(const program& code, const tool_host& tools) {
  const auto is_otherwise = [](const gate& way_out) { return way_out.kind == gate_kind::otherwise; };
  for (const auto& [name, each] : code.machines) {
    for (const machine_state& state : each.states) {
      const std::optional<tool_traits> tool = tools.tool(state.target);
      if (state.kind == state_kind::tool && tool && !tool->setup.empty() &&
          std::ranges::all_of(state.gates, is_otherwise)) {
        throw input_error{
            {.code = "tool-not-set-up",
             .message = fmt::format(
                 "state '{}' of '{}' calls {}, which would do nothing here, and no gate checks that",
                 state.name, name, state.target),
             .remedy = tool->setup}};
      }
    }
  }
}

void check_descriptors(std::uint64_t calls, const warning_sink& warn) {
  if (calls > connection_capacity()) {
    warn({.level = severity::warning,
          .code = "few-descriptors",
          .message = fmt::format("the limit on open files allows {} calls in flight, not {}",
                                 connection_capacity(), calls),
          .remedy = "raise it with `ulimit -n`"});
  }
}

void require_prices(const pb::Limits& limits, const pb::Pin& pin) {
  if (limits.has_max_nano_usd() && !pin.provider().empty() && !pin.priced()) {
    throw input_error{{.code = "no-prices",
                       .message = fmt::format("a cap on cost needs a price for each model of provider '{}'",
                                              pin.provider()),
                       .remedy = advise("add-prices")}};
  }
}

}  // namespace mkfan
