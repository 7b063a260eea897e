#include "tests/client/tables/fixture.hpp"

namespace mkfan {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* headless = "1,Too loud\n0,Works well\n";
constexpr const char* numbered =
    R"([{"column_1": "1", "column_2": "Too loud"}, {"column_1": "0", "column_2": "Works well"}])";

TEST_F(ReadRows, AMachineThatReadsNumberedColumnsGetsNoHeader) {
  options.item_keys = {"column_2"};
  EXPECT_EQ(read("t.csv", headless), numbered);
  EXPECT_EQ(read("t.tsv", "1\tToo loud\n0\tWorks well\n"), numbered);
  EXPECT_EQ(read("t.csv", "column_1,column_2\n1,Too loud\n0,Works well\n"), numbered);
  EXPECT_EQ(read("t.csv", "id,\n1,a\n"), R"([{"id": "1", "column_2": "a"}])");
}

TEST_F(ReadRows, AFirstRowThatLooksLikeDataIsNeverSilentlyAHeader) {
  EXPECT_THAT(read("t.csv", headless), HasSubstr("--header yes or --header no"));
  EXPECT_THAT(read("t.csv", "ham,Hello\nspam,Win\nham,Bye\n"), HasSubstr("looks like data"));
  read("t.csv", "The lid came off\nWorks well\n");
  EXPECT_THAT(warnings(), ElementsAre("header-assumed"));
  read("t.csv", "id,Review text\n1,Works well\n");
  EXPECT_THAT(warnings(), IsEmpty());
}

TEST_F(ReadRows, TheHeaderOptionDecides) {
  options.has_header = false;
  EXPECT_EQ(read("t.csv", headless), numbered);
  EXPECT_EQ(read("t.csv", "a;b\na;b\n"),
            R"([{"column_1": "a", "column_2": "b"}, {"column_1": "a", "column_2": "b"}])");
  options.has_header = true;
  EXPECT_EQ(read("t.csv", "2024,2025\n1,2\n"), R"([{"2024": "1", "2025": "2"}])");
}

TEST_F(ReadRows, AQuoteNeverJoinsTheLinesOfAnEvenTsv) {
  options.item_keys = {"b"};
  EXPECT_EQ(read("t.tsv", "a\tb\n1\t\"open\n2\tshut\"\n3\t\"Hi\"\n"),
            R"([{"a": "1", "b": "\"open"}, {"a": "2", "b": "shut\""}, {"a": "3", "b": "\"Hi\""}])");
  std::string late = "a\tb\n";
  for (int row = 0; row < 500; ++row) {
    late += "1\tx\n";
  }
  EXPECT_THAT(read("t.tsv", late + "2\t\"Six\" she said\n"), HasSubstr(R"("b": "\"Six\" she said"}])"));
}

TEST_F(ReadRows, ATsvThatIsQuotedProperlyLosesItsQuotes) {
  EXPECT_EQ(read("t.tsv", "a\tb\n1\t\"a \"\"b\"\"\"\n"), R"([{"a": "1", "b": "a \"b\""}])");
  EXPECT_EQ(read("t.tsv", "a\tb\n1\t\"two\nlines\"\n"), R"([{"a": "1", "b": "two\nlines"}])");
}

TEST_F(ReadRows, OneColumnKeepsEveryDelimiter) {
  options.item_keys = {"text"};
  EXPECT_EQ(read("t.csv", "text\na, b\nc; d\ne\tf\n\"g,\nh\"\n"),
            R"([{"text": "a, b"}, {"text": "c; d"}, {"text": "e\tf"}, {"text": "g,\nh"}])");
}

TEST_F(ReadRows, UnnamedAndTwinColumnsAreKeptUnlessAPlaceholderIsInDoubt) {
  options.item_keys = {"text"};
  EXPECT_EQ(read("t.csv", "text,,\na,,\nb,c,\n"), R"([{"text": "a"}, {"text": "b", "column_2": "c"}])");
  EXPECT_THAT(warnings(), ElementsAre("unnamed-cells"));
  EXPECT_EQ(read("t.csv", "text,x,x\na,b,c\n"), R"([{"text": "a", "x": "b", "x_2": "c"}])");
  EXPECT_THAT(read("t.csv", "text,text\na,b\n"), HasSubstr("could mean the column 'text' or 'text'"));
}

}  // namespace
}  // namespace mkfan
