#pragma once

#include "client/quality/pair_tally.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

struct diff_request {
  std::string a;
  std::string b;
  std::string key;            ///< The input's column that names a row. With none, rows pair by their place.
  std::string field;          ///< Of the outputs. With none, all of them.
  std::string state;          ///< The fan-out, if the runs have several.
  std::string output;         ///< A file for the changed rows.
  std::uint64_t listed = 0;   ///< How many of them to put in `changes`,
  std::uint64_t skipped = 0;  ///< after this many.
};

/// One of the two runs, and its whole bill.
struct diff_side {
  std::string run;
  std::string state;
  std::uint64_t rows = 0;
  std::uint64_t alone = 0;  ///< Rows that the other run lacks.
  std::int64_t tokens = 0;
  std::optional<double> cost_usd;
};

struct run_diff {
  diff_side a;
  diff_side b;
  std::uint64_t changed = 0;  ///< A row that failed in just one run has changed.
  std::uint64_t same = 0;
  std::uint64_t pending = 0;      ///< In either run, and so not compared.
  std::vector<label_pair> flips;  ///< The examples are branches of `b`.
  value_list changes;  ///< `{item, a, b}`, each side as `{branch, output, error}`, with long values cut.
  std::vector<std::string> warnings;
};

/// Compares the rows as they stand.
/// @throws input_error for what a run lacks, for keys that are not unique, or for an output that is an input.
[[nodiscard]] run_diff diff_runs(const run_store& store, const diff_request& request);
[[nodiscard]] value_map to_document(const run_diff& diff);

}  // namespace mkfan
