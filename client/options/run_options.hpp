#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/time.hpp"
#include "runtime/interpreter/frame.hpp"
#include "runtime/interpreter/rules.hpp"

/// What a user can choose about a run. option_table.cpp has the name and the help of each field.
/// A field that is empty or false was not given: a new run takes the default, and a resumed one keeps its
/// own.
namespace mkfan {

struct step_budget {
  std::optional<std::int64_t> steps;  ///< Nothing for the machine's own, plus the width of each fan-out.
};

struct percentage {
  double of_all = 0;

  friend bool operator==(const percentage&, const percentage&) = default;
};
using failure_limit = std::variant<std::int64_t, percentage>;

/// A file for a key of the context, or for a state.
struct named_file {
  std::string name;
  std::string path;
};

/// Those that can change while the run is live.
struct run_limits {
  std::optional<std::int64_t> max_tokens;
  std::optional<double> max_usd;
  std::optional<std::int64_t> concurrency;
  std::optional<double> rpm;
  std::optional<double> tpm;
  std::optional<std::int64_t> retries;
  std::optional<double> timeout_seconds;
  std::optional<double> patience_seconds;
  std::optional<failure_limit> max_failures;

  friend bool operator==(const run_limits&, const run_limits&) = default;
};

/// What is written when the run has ended or stopped.
struct output_options {
  std::string output;
  std::vector<std::string> output_states;
  std::string explode;
  bool raw_cells = false;
  std::string checkpoint;
  std::optional<bool> with_trace;
};

struct run_options : run_limits, output_options {
  std::string run_id;

  std::vector<host_input> values;
  std::vector<named_file> lists;  ///< They go over `values`.
  std::optional<std::int64_t> row_limit;
  std::optional<std::int64_t> sample;
  std::optional<std::int64_t> seed;
  std::string encoding = "UTF-8";
  std::optional<bool> has_header;
  std::string input_format;

  std::string config;
  std::string provider;
  std::string workspace;
  bool allow_write = false;

  std::optional<bool> cache;
  std::optional<bool> prefix_cache;
  std::optional<bool> batch;
  std::optional<duration> deadline;
  std::optional<std::int64_t> pack;
  std::optional<double> agree;
  std::optional<model_tier> cheap;
  std::string field;

  std::optional<step_budget> budget;
  std::vector<named_file> schemas;
  std::optional<overflow_policy> on_overflow;
  std::optional<std::int64_t> value_chars;
  std::optional<std::int64_t> split_chars;
  std::optional<bool> halt_on_truncate;
  std::optional<bool> keep_empty;
  std::optional<bool> halt_on_untrusted_flow;
  bool judge_fallback = false;
  bool hitl = false;
  bool asks_in_branches = true;  ///< Under `hitl`. False for a front end that cannot show waiting rows.
  bool strict = false;
  bool compat = false;
  bool suspend_on_budget = false;  ///< As with a checkpoint, but no file is written.

  [[nodiscard]] guard_set guards() const { return {compat}; }
};

}  // namespace mkfan
