#pragma once

#include "client/store/run_store.hpp"
#include "frontends/cli/store/store_options.hpp"

namespace mkfan {

/// Where a finished or stopped run is written, beside standard output.
struct output_flags {
  std::string output;
  std::string output_state;
  std::string checkpoint;
  std::string trace;  ///< "full", "none", or empty.
};

/// The flags of `run`, `submit`, `resume`, `retry` and `estimate`. What is empty was not given.
struct run_flags {
  std::vector<std::string> sets;
  std::vector<std::string> inputs;
  std::optional<std::size_t> limit;
  std::string encoding = "UTF-8";
  std::vector<std::string> schemas;
  bool strict = false;

  std::string config;
  std::string provider;
  std::string workspace;
  bool allow_write = false;

  std::string budget;  ///< A number, or "auto".
  std::string on_truncate;
  std::string on_empty;
  bool judge_fallback = false;
  std::string untrusted_flow;
  std::string on_overflow;
  std::optional<std::size_t> value_chars;
  bool hitl = false;
  bool compat = false;
  bool suspend_on_budget = false;  ///< As with --checkpoint, but no file is written.

  pb::Limits limits;
  output_flags files;
  std::string run_id;
  store_options store;
};

/// --input, --limit and --encoding.
void add_input_flags(option_list& options, run_flags& flags);
/// --config, --provider and --workspace.
void add_host_flags(option_list& options, run_flags& flags);
/// The flags that say what runs and how, the limits among them.
void add_run_flags(option_list& options, run_flags& flags);
void add_limit_flags(option_list& options, pb::Limits& limits);
void add_output_flags(option_list& options, output_flags& files);

/// Lays the flags that were given over a run's earlier options. Paths become absolute.
void apply_flags(const output_flags& files, pb::Options& options);
void apply_flags(const run_flags& flags, pb::Options& options);
/// The limits that the supervisor enforces. Under --compat, --max-tokens is the language's own budget
/// instead.
[[nodiscard]] pb::Limits limits_of(const run_flags& flags, const pb::Options& options);

[[nodiscard]] run_store open_store(const store_options& options,
                                   const advice_wording& word = command_line_wording);

}  // namespace mkfan
