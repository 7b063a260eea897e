#include "frontends/cli/command_line/program.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>

#include "runtime/value/json.hpp"
#include "tests/support/captured_file.hpp"

namespace mkfan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Program : public testing::Test {
protected:
  Program() {
    command sample{.name = "run", .summary = "Run a machine", .examples = {"mkfan run a.mkl"}};
    sample.options.add("MACHINE", machine, "The machine").required();
    sample.options.add("MORE", more, "Other files");
    sample.options.add("--set KEY=VALUE", sets, "Set a value");
    sample.options.add("--force", force, "Go on anyway");
    sample.options.add("--nats URL", nats, "The cluster").env("MKFAN_TEST_URL");
    sample.options.add("--trace MODE", trace, "What to print").choices({"full", "none"});
    sample.options.group("Limits");
    sample.options.add("-n, --limit N", limit, "Rows to keep").range(1, 100);
    sample.options.add("--slots N", slots, "Calls in flight");
    sample.options.add("--max-cost USD", cost, "Dollars to spend");
    sample.body = [this](terminal& term) { return body(term); };
    commands.push_back(std::move(sample));
  }

  exit_code run(const std::vector<std::string>& arguments) {
    return run_program(commands, arguments, out.get(), err.get());
  }

  std::string refusal(const std::vector<std::string>& arguments) {
    const captured_file json;
    EXPECT_EQ(run_program(commands, arguments, json.get(), err.get()), exit_code::bad_input);
    const value finding = parse_json(json.text()).value()["diagnostics"].items().at(0);
    return finding["message"].text() + "; " + finding["hint"].text();
  }

  std::string machine;
  std::vector<std::string> more;
  std::vector<std::string> sets;
  bool force = false;
  std::optional<std::string> nats;
  std::string trace = "full";
  std::optional<std::size_t> limit;
  int slots = 64;
  std::optional<double> cost;
  std::function<exit_code(terminal&)> body = [](terminal& /*term*/) { return exit_code::done; };
  std::vector<command> commands;
  captured_file out;
  captured_file err;
};

TEST_F(Program, RepeatedOptionLeavesThePositionalAlone) {
  EXPECT_EQ(run({"run", "--set", "a=1", "--set", "[b,c]", "a.mkl", "--force", "x", "run"}), exit_code::done);
  EXPECT_THAT(sets, ElementsAre("a=1", "[b,c]"));
  EXPECT_EQ(machine, "a.mkl");
  EXPECT_THAT(more, ElementsAre("x", "run"));
  EXPECT_TRUE(force);
  EXPECT_FALSE(limit || cost || nats);
}

TEST_F(Program, ReadsNumbersAndTheLastOneWins) {
  EXPECT_EQ(run({"run", "a.mkl", "-n", "3", "--limit=010", "--max-cost", "0.5"}), exit_code::done);
  EXPECT_EQ(limit, 10U);
  EXPECT_EQ(cost, 0.5);
  EXPECT_EQ(slots, 64);
}

TEST_F(Program, TheEnvironmentFillsInForAMissingOption) {
  setenv("MKFAN_TEST_URL", "from-environment", 1);
  run({"run", "a.mkl"});
  EXPECT_EQ(nats, "from-environment");
  run({"run", "a.mkl", "--nats", "given"});
  EXPECT_EQ(nats, "given");
  unsetenv("MKFAN_TEST_URL");
}

TEST_F(Program, ExplainsBadUsage) {
  EXPECT_THAT(refusal({"run", "a", "--limit", "0"}), HasSubstr("--limit takes a whole number from 1 to 100"));
  EXPECT_THAT(refusal({"run", "a", "--slots", "9999999999"}), HasSubstr("to 2147483647"));
  EXPECT_THAT(refusal({"run", "a", "--max-cost", "nan"}), HasSubstr("a number from 0 up"));
  EXPECT_THAT(refusal({"run", "a", "--trace", "some"}), HasSubstr("one of full, none"));
  EXPECT_EQ(refusal({"run", "a", "--limt=3"}), "unknown option '--limt'; did you mean '--limit'?");
  EXPECT_EQ(refusal({"runn"}), "unknown command 'runn'; did you mean 'run'?");
  EXPECT_EQ(refusal({"run"}), "MACHINE is required; see 'mkfan run --help'");
}

TEST_F(Program, TakesNoOptionInTheWrongPlaceForATypo) {
  EXPECT_EQ(refusal({"--nats", "x", "run", "a"}), "'--nats' stands before its command; put it after 'run'");
  command other{.name = "other"};
  other.options.add("--lists N", slots, "Lists");
  commands.push_back(std::move(other));
  EXPECT_EQ(refusal({"other", "--slots", "1"}),
            "unknown option '--slots' for 'other'; see 'mkfan other --help'");
}

TEST_F(Program, TakesGlobalOptionsOnEitherSideOfTheCommand) {
  body = [](terminal& term) { return term.json() ? exit_code::failed : exit_code::suspended; };
  EXPECT_EQ(run({"run", "a"}), exit_code::failed);
  EXPECT_EQ(run({"--format", "text", "run", "a"}), exit_code::suspended);
  EXPECT_EQ(run({"run", "--format", "text", "a"}), exit_code::suspended);
  EXPECT_EQ(run({"run", "--version"}), exit_code::done);
  EXPECT_THAT(out.text(), HasSubstr(program_version()));
}

TEST_F(Program, HelpShowsGroupsDefaultsAndExamples) {
  EXPECT_EQ(run({"run", "--help"}), exit_code::done);
  for (const char* part : {"Limits:", "[default: 64]", "full|none", "MKFAN_TEST_URL", "mkfan run a.mkl"}) {
    EXPECT_THAT(out.text(), HasSubstr(part));
  }
}

TEST_F(Program, ARefusalInTextGoesToStandardError) {
  body = [](terminal& /*term*/) -> exit_code {
    throw input_error{diagnostic{.where = {"a.mkl", 3, 5}, .message = "no", .excerpt = "to: nowhere"}};
  };
  EXPECT_EQ(run({"run", "a", "--format=text"}), exit_code::bad_input);
  EXPECT_EQ(out.text(), "");
  EXPECT_EQ(err.text(), "a.mkl:3:5: error: no\n    3 | to: nowhere\n      |     ^\n");
}

TEST_F(Program, AnyOtherExceptionIsOneLine) {
  body = [](terminal& /*term*/) -> exit_code { throw std::runtime_error{"the store is locked"}; };
  EXPECT_EQ(run({"run", "a"}), exit_code::failed);
  EXPECT_EQ(err.text(), "error: the store is locked\n");
}

TEST_F(Program, AFullDiskIsNoSuccess) {
  std::FILE* full = std::fopen("/dev/full", "w");
  EXPECT_EQ(run_program(commands, {"--version"}, full, err.get()), exit_code::failed);
  EXPECT_THAT(err.text(), HasSubstr("No space left"));
  std::fclose(full);
}

TEST_F(Program, AClosedPipeEndsQuietly) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  close(ends[0]);
  std::FILE* writer = fdopen(ends[1], "w");
  EXPECT_EQ(run_program(commands, {"--version"}, writer, err.get()), exit_code::failed);
  EXPECT_EQ(err.text(), "");
  std::fclose(writer);
}

}  // namespace
}  // namespace mkfan
