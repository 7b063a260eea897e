#include "client/quality/score.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "base/human.hpp"
#include "client/quality/answer_table.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_classes = 10'000;

std::optional<double> share_of(std::uint64_t part, std::uint64_t whole) {
  return whole == 0 ? std::nullopt : std::optional{static_cast<double>(part) / static_cast<double>(whole)};
}

/// Labels that first come after `most_classes` others are not counted. Each count is exact.
class class_tally {
public:
  /// Adds the class if there is room, with this spelling.
  class_score& operator[](const label& named) {
    if (classes_.size() >= most_classes && !classes_.contains(named.identity)) {
      is_partial_ = true;
      return others_;
    }
    return classes_.try_emplace(named.identity, class_score{named.text.value_or("")}).first->second;
  }

  [[nodiscard]] bool is_partial() const { return is_partial_; }

  [[nodiscard]] std::vector<class_score> largest_first() const {
    std::vector<class_score> sorted;
    for (const auto& [identity, each] : classes_) {
      sorted.push_back(each);
    }
    std::ranges::sort(sorted, [](const class_score& a, const class_score& b) {
      return std::tie(b.support, b.answered, a.name) < std::tie(a.support, a.answered, b.name);
    });
    return sorted;
  }

private:
  std::map<std::string, class_score> classes_;
  class_score others_;
  bool is_partial_ = false;
};

/// An object never equals a plain label, so the first such pair tells which of its fields is meant.
std::string implied_field(answer_table& rows, const std::string& column) {
  for (std::uint64_t index = 0; index < rows.size(); ++index) {
    const answer_row row = rows.row(index);
    const value gold = part_of(row.item, column);
    const std::vector<std::string> keys = row.output.entries().keys();
    if (keys.empty() || label_text(gold).empty()) {
      continue;
    }
    if (gold.if_map() != nullptr) {
      return {};
    }
    if (keys.size() == 1 || row.output.entries().contains(column)) {
      return keys.size() == 1 ? keys.front() : column;
    }
    throw input_error{{.code = "several-fields",
                       .message = fmt::format("the outputs have several fields: {}", fmt::join(keys, ", ")),
                       .remedy = advise("name-field")}};
  }
  return {};
}

class scorer {
public:
  scorer(answer_table& rows, std::string column, std::string field)
      : rows_{rows}, column_{std::move(column)}, field_{std::move(field)} {}

  [[nodiscard]] run_score score() && {
    // The gold labels go first, so that they name the classes, and stray answers cannot crowd them out.
    for (std::uint64_t index = 0; index < rows_.size(); ++index) {
      if (const label gold = gold_of(rows_.item(index)); gold.text != "") {
        static_cast<void>(classes_[gold]);
      }
    }
    for (std::uint64_t index = 0; index < rows_.size(); ++index) {
      add(rows_.row(index));
    }
    made_.classes = classes_.largest_first();
    made_.confusions = confusions_.commonest();
    if (classes_.is_partial() || confusions_.is_partial()) {
      made_.warnings.emplace_back(
          "there are too many different labels to count each class and confusion; the accuracy is exact");
    }
    return std::move(made_);
  }

private:
  [[nodiscard]] label gold_of(const value& item) const { return label::of(part_of(item, column_)); }

  void add(const answer_row& row) {
    const label gold = gold_of(row.item);
    if (gold.text == "" || row.status == row_status::pending) {
      ++(gold.text == "" ? made_.unlabelled : made_.pending);
      return;
    }
    ++made_.scored;
    ++classes_[gold].support;
    const label answer = row.status == row_status::ok ? label::of(part_of(row.output, field_)) : label{};
    if (!answer.text) {
      ++made_.failed;
    } else if (!answer.text->empty()) {
      ++classes_[answer].answered;
    }
    if (answer.identity == gold.identity) {
      ++made_.correct;
      ++classes_[gold].correct;
    } else {
      confusions_.add(gold, answer, rows_.branch(row.index));
    }
  }

  answer_table& rows_;
  std::string column_;
  std::string field_;
  class_tally classes_;
  pair_tally confusions_;
  run_score made_;
};

value null_unless(std::optional<double> share) {
  return share ? value{*share} : value{};
}

}  // namespace

std::optional<double> class_score::precision() const {
  return share_of(correct, answered);
}

std::optional<double> class_score::recall() const {
  return share_of(correct, support);
}

double run_score::accuracy() const {
  return share_of(correct, scored).value_or(0);
}

bool run_score::reaches(double least) const {
  return share_of(correct, scored + pending).value_or(0) >= least;
}

std::pair<double, double> wilson_interval(std::uint64_t hits, std::uint64_t trials) {
  constexpr double z = 1.959963984540054;
  const auto n = static_cast<double>(trials);
  const auto k = static_cast<double>(hits);
  const double middle = (k + z * z / 2) / (n + z * z);
  const double half = z * std::sqrt(k * (n - k) / n + z * z / 4) / (n + z * z);
  return {hits == 0 ? 0 : middle - half, hits == trials ? 1 : middle + half};
}

run_score score_run(run_reader& reader, const score_request& request) {
  answer_table rows{reader, request.state};
  const std::string column = rows.column(request.gold);
  const std::string field = request.field.empty() ? implied_field(rows, column) : rows.field(request.field);
  run_score made = scorer{rows, column, field}.score();
  if (made.scored == 0) {
    throw input_error{
        {.code = "nothing-to-score",
         .message = made.pending > 0
                        ? fmt::format("no row of run '{}' that has a gold label has finished", reader.id())
                        : fmt::format("the column '{}' is blank in every row", request.gold)}};
  }
  made.run = reader.id();
  made.state = rows.state();
  if (made.pending > 0) {
    made.warnings.push_back(
        fmt::format("the score leaves out {}, and those that finished first may not be typical",
                    counted(made.pending, "pending row")));
  }
  const auto& caveats = reader.head().manifest().caveats();
  made.warnings.insert(made.warnings.end(), caveats.begin(), caveats.end());
  return made;
}

value_map to_document(const run_score& score) {
  value_map classes;
  for (const class_score& each : score.classes) {
    classes.set(each.name, value_map{{"precision", null_unless(each.precision())},
                                     {"recall", null_unless(each.recall())},
                                     {"support", each.support},
                                     {"answered", each.answered},
                                     {"correct", each.correct}});
  }
  const auto [low, high] = wilson_interval(score.correct, score.scored);
  return {{"run", score.run},
          {"state", score.state},
          {"accuracy", score.accuracy()},
          {"interval", value_list{low, high}},
          {"scored", score.scored},
          {"correct", score.correct},
          {"failed", score.failed},
          {"pending", score.pending},
          {"unlabelled", score.unlabelled},
          {"classes", std::move(classes)},
          {"confusions", pairs_document(score.confusions, "gold", "answer")},
          {"warnings", value_list{score.warnings.begin(), score.warnings.end()}}};
}

}  // namespace mkfan
