#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>

#include "runtime/interpreter/calls.hpp"

namespace mkfan {

/// Stands in for the model, the tools and the hooks, as a conformance case or a test scenario scripts them.
/// It keeps its place in each sequence, so one oracle serves one run. Not thread-safe.
/// Calls must hold no chunked list. A call that the script cannot answer has the status `failed`.
class scripted_oracle {
public:
  /// Reads the keys `llm`, `tools`, `hooks` and `faults`, and takes what is missing or malformed as empty.
  explicit scripted_oracle(value script) : script_{std::move(script)} {}

  [[nodiscard]] call_result answer(const model_call& call);
  [[nodiscard]] call_result answer(const tool_call& call);
  /// A scripted hook hides a built-in one of the same name.
  [[nodiscard]] call_result answer(const hook_call& call);
  [[nodiscard]] bool scripts_tool(const std::string& name) const { return !script_["tools"][name].is_null(); }

private:
  /// Counts the call, and gives it the fault that the script has for its number, or else `scripted()`.
  [[nodiscard]] call_result unless_faulty(const std::function<call_result()>& scripted);
  [[nodiscard]] call_result observe(const tool_call& call);
  [[nodiscard]] call_result decide(const hook_call& call);
  [[nodiscard]] call_result produce(const model_call& call);
  [[nodiscard]] std::string judge(std::size_t conditions);

  value script_;
  std::size_t calls_ = 0;
  std::size_t produced_ = 0;
  std::size_t judged_ = 0;
  std::map<std::string, std::size_t> tool_calls_;
  std::map<std::string, std::size_t> hook_calls_;
};

}  // namespace mkfan
