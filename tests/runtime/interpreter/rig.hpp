#pragma once

#include <gmock/gmock.h>

#include "runtime/interpreter/result_document.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/support/sequential_run.hpp"
#include "tests/support/values.hpp"

namespace mkfan {

inline value yaml(std::string_view text) {
  return parse_yaml(text, "test.yaml").root;
}

/// `row 0`, `row 1` and so on.
inline value_list numbered_rows(std::size_t count) {
  value_list rows;
  for (std::size_t index = 0; index < count; ++index) {
    rows.emplace_back("row " + std::to_string(index));
  }
  return rows;
}

/// Machines, a model, and what the last run of them did. The first machine is the top one.
struct rig {
  explicit rig(std::initializer_list<std::string_view> sources) {
    for (const std::string_view source : sources) {
      machine built = build_machine(yaml(source));
      top.machine = top.machine.empty() ? built.name : top.machine;
      code.machines.emplace(built.name, built);
    }
  }

  /// The result document, with no chunked list in it. A tool answers "done", and a hook "true".
  value run(std::vector<amendment> amendments = {}) {
    calls.clear();
    sequential_run driver{code, [this](const call_request& call) { return answer(call); }, stored};
    if (per_chunk != 0) {
      driver.make_list = [this](const value_list& items) { return stored.store(items, per_chunk); };
    }
    ended = driver.run(top, std::move(amendments));
    frames = driver.frames();
    most_chunks_held = driver.most_chunks_held();
    return materialize(result_document(ended), stored);
  }

  [[nodiscard]] const model_request& model_request_at(std::size_t number) const {
    return std::get<model_request>(calls.at(number).what);
  }

  /// What the model was asked for one state, in order.
  [[nodiscard]] std::vector<model_call> asked_for(std::string_view state) const {
    std::vector<model_call> asked;
    for (const call_request& call : calls) {
      if (const auto* request = std::get_if<model_request>(&call.what);
          request != nullptr && call.state == state) {
        asked.push_back(request->call);
      }
    }
    return asked;
  }

  program code;
  plan top;
  std::function<call_result(const model_call&)> model = [](const model_call& call) {
    return call_result{.text = call.is_judge() ? R"({"choice": 1})" : "ok", .usage = {2, 1}};
  };
  memory_chunks stored;
  std::size_t per_chunk = 0;  ///< Stores each group's lists, unless it is 0.

  outcome ended;
  std::vector<call_request> calls;
  std::vector<frame> frames;
  std::size_t most_chunks_held = 0;

private:
  call_result answer(const call_request& call) {
    calls.push_back(call);
    if (const auto* request = std::get_if<model_request>(&call.what)) {
      return model(request->call);
    }
    return {.text = std::holds_alternative<hook_call>(call.what) ? "true" : "done"};
  }
};

/// A model that gives these replies in turn, each for 2 and 1 tokens.
inline std::function<call_result(const model_call&)> replies(std::vector<std::string> texts) {
  return [texts = std::move(texts), next = std::size_t{0}](const model_call& /*call*/) mutable {
    return call_result{.text = texts.at(next++), .usage = {2, 1}};
  };
}

inline constexpr std::string_view map_reduce = R"(
  machine: map_reduce
  entry: map
  budget: 4
  states:
    map: {over: "{{rows}}", prompt: "map {{item}}", output: mapped, gates: [{when: otherwise, then: ok, to: reduce}]}
    reduce: {prompt: "reduce {{mapped}}", output: sum, gates: [{when: otherwise, then: ok, to: END}]}
)";

}  // namespace mkfan
