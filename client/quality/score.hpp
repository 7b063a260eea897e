#pragma once

#include "client/inspect/run_reader.hpp"
#include "client/quality/pair_tally.hpp"

namespace mkfan {

struct score_request {
  std::string gold;   ///< The input's column that has the right answers.
  std::string field;  ///< Of the output. With none: all of it, its only field, or the one named as `gold` is.
  std::string state;  ///< The fan-out, if the run has several.
};

struct class_score {
  std::string name;
  std::uint64_t support = 0;   ///< Scored rows with this gold label.
  std::uint64_t answered = 0;  ///< Scored rows that were given it.
  std::uint64_t correct = 0;

  /// Nothing where it would divide by zero.
  [[nodiscard]] std::optional<double> precision() const;
  [[nodiscard]] std::optional<double> recall() const;
};

struct run_score {
  std::string run;
  std::string state;
  std::uint64_t scored = 0;  ///< Finished rows that have a gold label. Never 0.
  std::uint64_t correct = 0;
  std::uint64_t failed = 0;          ///< Scored, and wrong.
  std::uint64_t pending = 0;         ///< With a gold label, and not scored.
  std::uint64_t unlabelled = 0;      ///< With a blank gold cell, and not scored.
  std::vector<class_score> classes;  ///< The largest first.
  std::vector<label_pair> confusions;
  std::vector<std::string> warnings;

  [[nodiscard]] double accuracy() const;
  /// Whether the accuracy is at least `least`, however the pending rows end.
  [[nodiscard]] bool reaches(double least) const;
};

/// Wilson's 95% interval of a share. @pre `0 < trials`
[[nodiscard]] std::pair<double, double> wilson_interval(std::uint64_t hits, std::uint64_t trials);

/// Scores the rows as they stand, in bounded memory.
/// @throws input_error for a fan-out, column or field that the run lacks, or if no row can be scored.
[[nodiscard]] run_score score_run(run_reader& reader, const score_request& request);
[[nodiscard]] value_map to_document(const run_score& score);

}  // namespace mkfan
