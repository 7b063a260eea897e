#include "workers/tools/tools.hpp"

#include <fmt/format.h>

#include <map>

#include "base/hash.hpp"
#include "base/os/thread.hpp"
#include "base/os/thread_pool.hpp"
#include "base/text.hpp"
#include "runtime/host/builtin_hooks.hpp"
#include "runtime/host/list_tools.hpp"
#include "workers/http/redaction.hpp"
#include "workers/tools/bound/transports.hpp"
#include "workers/tools/builtin/calc.hpp"
#include "workers/tools/builtin/observation.hpp"
#include "workers/tools/settings.hpp"

namespace mkfan {
namespace {

struct entry {
  tool_traits traits;
  std::shared_ptr<const tool_function> function;
  thread_pool* pool = nullptr;
};

using entry_table = std::map<std::string, entry, std::less<>>;

std::vector<std::string> names_in(const entry_table& table) {
  std::vector<std::string> names;
  for (const auto& [name, known] : table) {
    names.push_back(name);
  }
  return names;
}

call_result unknown(std::string_view kind, const std::string& name, const entry_table& table) {
  const std::optional<std::string> meant = nearest_name(name, names_in(table));
  return failed_call(one_line_cause(fmt::format("unknown {} '{}'{}", kind, name,
                                                meant ? fmt::format("; did you mean '{}'?", *meant) : "")));
}

/// Tools report their own failures. What else is thrown came from the store, while the input was read.
call_result perform(const tool_function& function, const tool_attempt& attempt, bool repeatable) {
  const call_status status = repeatable ? call_status::transient : call_status::failed;
  try {
    return function(attempt);
  } catch (const tool_failure& cause) {
    return failed_call(one_line_cause(cause.what()));
  } catch (const missing_chunk&) {
    return {.status = status, .text = "a part of the input is not in the store"};
  } catch (const std::exception& error) {
    return {.status = status, .text = one_line_cause(error.what())};
  }
}

class process_tools final : public tool_host {
public:
  explicit process_tools(const tool_settings& settings) : quick_{add_pool(quick_width)} {
    add_file_tools(settings.files);
    add_builtin("calc", {.backend = "built in"}, quick_, [](const tool_attempt& attempt) {
      const value& expression = attempt.input[attempt.input["expr"].is_null() ? "query" : "expr"];
      return call_result{.text = calculate(input_text(expression, attempt.chunks))};
    });
    add_builtin("search", {.backend = settings.search.key.empty() ? "unbound" : "Tavily"},
                add_pool(search_width), make_search(settings.search));
    add_builtin("search_kb", {.backend = "unbound"}, quick_, unbound_search_kb);
    add_builtin("send_reply", {.idempotent = true, .backend = "unbound"}, quick_, unbound_send_reply);
    add_list_tools();
    for (const auto& [name, setup] : settings.missing_setup) {
      tools_.at(name).traits.setup = setup;
    }
    mcp_servers servers;
    for (const binding& bound : settings.bindings) {
      (bound.is_hook ? hooks_ : tools_)[bound.name] = {
          bound.traits, std::make_shared<tool_function>(make_bound_function(bound, servers)),
          add_pool(bound.concurrency)};
    }
  }

  ~process_tools() override {
    for (const std::unique_ptr<thread_pool>& each : pools_) {  // All at once, so that the waits overlap.
      each->abandon();
    }
  }

  void start(const tool_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    if (const auto known = tools_.find(call.name); known != tools_.end()) {
      // A key may hold a state's name, which is any text. Its hash is safe wherever it is put.
      std::string key = call.idempotency_key.empty() ? "" : content_hash(call.idempotency_key);
      enqueue(known->second, call.input, std::move(key), std::move(chunks), done);
    } else {
      done(unknown("tool", call.name, tools_));
    }
  }

  void start(const hook_call& call, std::shared_ptr<list_store> chunks, call_handler done) override {
    const value input = value_map{{"context", call.context}, {"output", call.output}};
    if (const auto bound = hooks_.find(call.name); bound != hooks_.end()) {
      enqueue(bound->second, input, {}, std::move(chunks), done);
    } else if (is_builtin_hook(call.name)) {
      auto decide = std::make_shared<tool_function>([call](const tool_attempt& attempt) {
        return call_result{.text = builtin_hook(call, attempt.chunks) == true ? "true" : "false"};
      });
      enqueue({builtin_hook_traits(), std::move(decide), quick_}, input, {}, std::move(chunks), done);
    } else {
      done(unknown("hook", call.name, hooks_));
    }
  }

  std::optional<tool_traits> tool(std::string_view name) const override {
    const auto known = tools_.find(name);
    return known != tools_.end() ? std::optional{known->second.traits} : std::nullopt;
  }

  std::optional<tool_traits> hook(std::string_view name) const override {
    if (const auto bound = hooks_.find(name); bound != hooks_.end()) {
      return bound->second.traits;
    }
    return is_builtin_hook(name) ? std::optional{builtin_hook_traits()} : std::nullopt;
  }

  std::vector<std::string> tool_names() const override { return names_in(tools_); }
  std::vector<std::string> bound_hook_names() const override { return names_in(hooks_); }

private:
  static constexpr std::size_t quick_width = 4;
  static constexpr std::size_t search_width = 8;

  static tool_traits builtin_hook_traits() {
    return {.read_only = true, .idempotent = true, .backend = "built in"};
  }

  static void enqueue(const entry& known, value input, std::string key, std::shared_ptr<list_store> chunks,
                      const call_handler& done) {
    const bool is_queued = known.pool->post(
        [function = known.function, repeatable = known.traits.idempotent, input = std::move(input),
         key = std::move(key), chunks = std::move(chunks), done](const std::stop_token& abandoned) {
          call_result result = perform(*function, {input, *chunks, key, abandoned}, repeatable);
          if (!abandoned.stop_requested()) {
            done(std::move(result));
          }
        });
    if (!is_queued) {
      done({.status = call_status::transient, .text = out_of_threads, .delivered = delivery::not_sent});
    }
  }

  thread_pool* add_pool(std::size_t width) {
    return pools_.emplace_back(std::make_unique<thread_pool>("tool", width)).get();
  }

  void add_builtin(const std::string& name, tool_traits traits, thread_pool* pool, tool_function function) {
    traits.read_only = is_read_only_tool(name);
    traits.idempotent |= traits.read_only;
    tools_[name] = {std::move(traits), std::make_shared<tool_function>(std::move(function)), pool};
  }

  void add_list_tools() {
    thread_pool* pool = add_pool(quick_width);  // A million rows must not hold up the hooks.
    for (const std::string_view name : list_tool_names) {
      add_builtin(std::string{name}, {.gives_value = true, .is_list_tool = true, .backend = "built in"}, pool,
                  [name](const tool_attempt& attempt) {
                    return call_list_tool(name, attempt.input, attempt.chunks);
                  });
    }
  }

  void add_file_tools(const file_settings& settings) {
    const auto files = std::make_shared<const file_tools>(settings);
    const auto calling = [files](auto method) {
      return [files, method](const tool_attempt& attempt) {
        return call_result{.text = ((*files).*method)(attempt.input, attempt.chunks)};
      };
    };
    const std::string backend = settings.enabled ? "workspace " + files->root() : "unbound";
    const tool_traits traits{.backend = backend, .problem = files->problem()};
    add_builtin("list_files", traits, quick_, calling(&file_tools::list));
    add_builtin("read_file", traits, quick_, calling(&file_tools::read));
    // One at a time, so that two branches cannot both find a path free.
    add_builtin("write_file",
                {.backend = backend + (settings.writable ? "" : ", not writable"), .problem = traits.problem},
                add_pool(1), calling(&file_tools::write));
  }

  entry_table tools_;
  entry_table hooks_;
  std::vector<std::unique_ptr<thread_pool>> pools_;
  thread_pool* quick_;
};

}  // namespace

std::shared_ptr<tool_host> make_tool_backend(const runtime_config& config, const tool_grants& grants) {
  return std::make_shared<process_tools>(read_tool_settings(config, grants));
}

}  // namespace mkfan
