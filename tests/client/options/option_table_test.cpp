#include "client/options/option_table.hpp"

#include <gtest/gtest.h>

#include <set>

#include "runtime/schema/schema.hpp"
#include "tests/support/values.hpp"

namespace mkfan {
namespace {

run_options with(std::string_view name, const value& given) {
  run_options options;
  EXPECT_EQ(option_named(name).set(given, options), std::nullopt) << name;
  return options;
}

std::string complaint_about(std::string_view name, const value& given) {
  run_options options;
  return option_named(name).set(given, options).value_or("");
}

TEST(OptionTable, ANumberMayComeAsText) {
  EXPECT_EQ(with("max_tokens", 500).max_tokens, 500);
  EXPECT_EQ(with("max_tokens", "500").max_tokens, 500);
  EXPECT_EQ(with("max_tokens", 5e2).max_tokens, 500);
  EXPECT_EQ(with("max_cost", "0.25").max_usd, 0.25);
  EXPECT_EQ(with("max_cost", 3).max_usd, 3.0);
}

TEST(OptionTable, ReadsBudgetsAndFailureLimits) {
  EXPECT_EQ(with("budget", 12).budget.value().steps, 12);
  EXPECT_EQ(with("budget", "auto").budget.value().steps, std::nullopt);
  EXPECT_EQ(with("max_failures", 3).max_failures, failure_limit{3});
  EXPECT_EQ(with("max_failures", "2.5%").max_failures, failure_limit{percentage{2.5}});
}

TEST(OptionTable, AChoiceBecomesItsMeaning) {
  EXPECT_EQ(with("on_overflow", "clip").on_overflow, overflow_policy::clip);
  EXPECT_EQ(with("on_truncate", "report").halt_on_truncate, false);
  EXPECT_EQ(with("on_empty", "keep").keep_empty, true);
}

TEST(OptionTable, SaysWhatAnOptionTakes) {
  EXPECT_EQ(complaint_about("concurrency", 0), "a whole number from 1 to 1000000");
  EXPECT_EQ(complaint_about("max_tokens", 1.5), "a whole number from 0 up");
  EXPECT_EQ(complaint_about("max_cost", "nan"), "a number from 0 to 1000000000");
  EXPECT_EQ(complaint_about("budget", "many"), "a whole number of steps, or auto");
  EXPECT_EQ(complaint_about("max_steps", "auto"), "a whole number from 1 up");
  EXPECT_EQ(complaint_about("max_failures", "101%"), "a count, or a percentage up to 100%");
  EXPECT_EQ(complaint_about("on_empty", true), "one of fail, keep");
  EXPECT_EQ(complaint_about("hitl", "yes"), "true or false");
  EXPECT_NE(complaint_about("set", value_map{{"", 1}}), "");
  EXPECT_NE(complaint_about("input", value_map{{"rows", 1}}), "");
}

TEST(OptionTable, NoRemoteOptionNamesAFileOrWidensATool) {
  for (const run_option& row : option_table()) {
    const bool is_path =
        row.type == option_type::file || row.type == option_type::files || row.type == option_type::folder;
    EXPECT_FALSE(row.is_remote && (is_path || row.group == option_group::grant)) << row.name;
  }
}

TEST(OptionTable, EachRowHasItsOwnNameAndASchemaThatLoads) {
  std::set<std::string> names;
  for (const run_option& row : option_table()) {
    EXPECT_TRUE(names.insert(row.name).second) << row.name;
    EXPECT_NO_THROW(json_schema{row.json_schema()}) << row.name;
  }
}

}  // namespace
}  // namespace mkfan
