#include "runtime/interpreter/agreement_rule.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace mkfan {
namespace {

enum class confidences { good, useless, reversed, tied };

struct cheap_row {
  bool is_wrong = false;
  confidence_rank rank;
};

struct verdict {
  std::size_t accepted = 0;
  std::size_t wrong = 0;
};

/// The wrong rows come first, as in a sorted file.
std::vector<cheap_row> make_list(std::size_t rows, std::size_t wrong, confidences kind, std::uint64_t seed) {
  std::mt19937_64 random{seed};
  std::normal_distribution<double> noise;
  const double lean = kind == confidences::good ? -3 : kind == confidences::reversed ? 3 : 0;
  std::vector<cheap_row> list;
  list.reserve(rows);
  for (std::size_t index = 0; index < rows; ++index) {
    const double confidence = noise(random) + (index < wrong ? lean : 0);
    list.push_back(
        {index < wrong,
         rank_of_row(kind == confidences::tied ? std::nullopt : std::optional{confidence}, index, seed)});
  }
  return list;
}

/// Sampled rows count as if they kept their cheap answers, which is the most that the rule allows for.
verdict apply_rule(const std::vector<cheap_row>& list, double target, std::uint64_t seed) {
  std::vector<confidence_rank> disagreements;
  for (const std::uint64_t index : sample_rows(list.size(), target, seed)) {
    if (list[index].is_wrong) {
      disagreements.push_back(list[index].rank);
    }
  }
  const confidence_rank cutoff = acceptance_cutoff(list.size(), target, disagreements);
  verdict found;
  for (const cheap_row& row : list) {
    found.accepted += row.rank > cutoff ? 1 : 0;
    found.wrong += row.rank > cutoff && row.is_wrong ? 1 : 0;
  }
  return found;
}

constexpr std::size_t lists = 600;

std::size_t count_misses(confidences kind) {
  std::size_t missed = 0;
  for (std::uint64_t number = 0; number < lists; ++number) {
    const std::uint64_t seed = number + lists * static_cast<std::uint64_t>(kind);
    const std::size_t rows = 600 + seed * 37 % 1500;
    const std::size_t percent = std::array{80, 90, 95}[seed % 3];
    const std::size_t allowed = rows * (100 - percent) / 100;
    // Each list has enough wrong rows to miss the target, and some only just.
    const std::size_t wrong = allowed + 1 + seed % 4 * allowed / 2;
    const double target = static_cast<double>(percent) / 100;
    missed += apply_rule(make_list(rows, wrong, kind, seed), target, seed).wrong > allowed ? 1 : 0;
  }
  return missed;
}

/// The rule uses nearly all of its risk, so one kind's count may pass it by chance, within three deviations.
TEST(AgreementRule, TheTargetIsMissedNoMoreOftenThanTheRiskAllows) {
  const double allowed = lists * agreement_risk;
  std::size_t in_all = 0;
  for (const confidences kind :
       {confidences::good, confidences::useless, confidences::reversed, confidences::tied}) {
    const std::size_t missed = count_misses(kind);
    EXPECT_LE(missed, allowed + 3 * std::sqrt(allowed * (1 - agreement_risk)));
    EXPECT_GT(missed, 0U) << "a rule that never misses on these lists escalates more than it must";
    in_all += missed;
  }
  RecordProperty("missed", static_cast<int>(in_all));
  EXPECT_LE(in_all, 4 * allowed);
}

TEST(AgreementRule, GoodConfidencesAcceptMostRows) {
  EXPECT_GT(apply_rule(make_list(5000, 1000, confidences::good, 1), 0.95, 1).accepted, 3500U);
}

TEST(AgreementRule, ACheapModelThatAgreesIsAcceptedWhole) {
  EXPECT_EQ(apply_rule(make_list(5000, 50, confidences::tied, 1), 0.95, 1).accepted, 5000U);
}

TEST(AgreementRule, TheSampleGrowsWithTheRootOfTheList) {
  EXPECT_EQ(sample_size(150, 0.9), 150U);
  EXPECT_EQ(sample_size(500, 0.9), 200U);
  EXPECT_EQ(sample_size(3080, 0.95), 497U);
  EXPECT_EQ(sample_size(1'000'000, 0.95), 8945U);
}

TEST(AgreementRule, TheCutoffHoldsForLongLists) {
  std::vector<confidence_rank> disagreements(5000);
  for (double confidence = 0; confidence_rank & each : disagreements) {
    each.confidence = --confidence;
  }
  // 28,285 of ten million rows hold 1,414 of the marked, with a deviation of 36.6.
  EXPECT_NEAR(acceptance_cutoff(10'000'000, 0.95, disagreements).confidence, -1354, 2);
}

}  // namespace
}  // namespace mkfan
