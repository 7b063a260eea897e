#include "client/tables/read_rows.hpp"

#include <gmock/gmock.h>

#include "base/limits.hpp"
#include "frontends/wording/wording.hpp"
#include "runtime/value/json.hpp"
#include "tests/client/tables/fixture.hpp"

namespace mkfan {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(ReadRows, ATableReadsTheSameHoweverItWasSaved) {
  const std::vector<std::string> forms{
      "id,body\n007,\"a\nb\"\n8,é\n",
      "\uFEFFid;body\r\n007;\"a\r\nb\"\r\n8;é\r\n",
      "id\tbody\r007\t\"a\rb\"\r8\té",
      "sep=;\nid;body\n007;\"a\nb\"\n8;é\n",
      "Export\n\n id , body \n\n007, \"a\nb\" \n\n8,é  \n \n",
      "Export,,\n,,\nid,body,\n007,\"a\nb\",\n,,\n8,é,\n",
      ",id,body\n,007,\"a\nb\"\n,8,é\n",
      "Export, March\n\nid;body\n007;\"a\nb\"\n8;é\n",
  };
  for (const auto& keys : {std::vector<std::string>{}, {"body"}, {"id", "body"}}) {
    options.item_keys = keys;
    for (const std::string& form : forms) {
      EXPECT_EQ(read("t.csv", form), R"([{"id": "007", "body": "a\nb"}, {"id": "8", "body": "é"}])") << form;
    }
  }
}

TEST_F(ReadRows, NanAndLoneSurrogatesAreReadWhereverABlockEnds) {
  constexpr std::size_t block_bytes = 16U << 10;
  const std::string row = R"(["\\\ud83d\ude42\ud83d\\ud83d\udc00", NaN, -Infinity])";
  const std::string rows = "[[\"\\\\🙂\uFFFD\\\\ud83d\uFFFD\", null, null]]";
  EXPECT_EQ(read("t.jsonl", row), rows);
  for (std::size_t back = 0; back <= row.size() + 1; ++back) {
    EXPECT_EQ(read("t.json", std::string(block_bytes - back, ' ') + "[" + row + "]"), rows) << back;
  }
  read_rows(folder.write("t.json", "[NaN]"), options, [](const value& nan) { EXPECT_TRUE(nan.is_null()); });
}

TEST_F(ReadRows, APlaceholderFindsItsColumn) {
  options.item_keys = {"ticket_id", "TicketID", "größe"};
  EXPECT_EQ(read("t.csv", "Ticket ID,GRÖSSE,Other one\n1,2,3\n"),
            R"([{"TicketID": "1", "ticket_id": "1", "größe": "2", "Other one": "3"}])");
  EXPECT_THAT(summary.headers, ElementsAre("Ticket ID", "GRÖSSE", "Other one"));
}

TEST_F(ReadRows, PlaceholdersFindTheHeaderUnderAWideTitleAndTheSkipIsReported) {
  options.item_keys = {"a", "b"};
  EXPECT_EQ(read("t.csv", "Exported,today\na,b\n1,2\n"), R"([{"a": "1", "b": "2"}])");
  ASSERT_EQ(summary.warnings.size(), 1U);
  EXPECT_EQ(summary.warnings[0].excerpt, "Exported,today");
}

TEST_F(ReadRows, OneColumnIsNotTakenForATitle) {
  EXPECT_EQ(read("t.csv", "text\nfine\nslow; bad\n"), R"([{"text": "fine"}, {"text": "slow; bad"}])");
  options.item_keys = {"text"};
  EXPECT_EQ(read("t.csv", "text\ngood, fast\nslow, bad\n"),
            R"([{"text": "good, fast"}, {"text": "slow, bad"}])");
}

TEST_F(ReadRows, APlaceholderFindsOneColumnUnderATitle) {
  options.item_keys = {"text"};
  EXPECT_EQ(read("t.csv", "# Exported today\nText\ngood, fast\n"), R"([{"text": "good, fast"}])");
}

TEST_F(ReadRows, JoinedExportsAndARowOfTotalsGetAWarningEach) {
  options.item_keys = {"b"};
  EXPECT_EQ(read("t.csv", "a,b\n1,2\n\uFEFFa,b\nTotal,\na,b\n"),
            R"([{"a": "1", "b": "2"}, {"a": "Total", "b": ""}])");
  ASSERT_EQ(summary.warnings.size(), 2U);
  EXPECT_THAT(to_string(summary.warnings[0], command_line_wording),
              HasSubstr("t.csv:3: this row repeats the header"));
  EXPECT_THAT(to_string(summary.warnings[1], command_line_wording), HasSubstr("t.csv:4: this row is blank"));
}

TEST_F(ReadRows, TotalsAndUnitsInAColumnThatIsReadGetAWarning) {
  options.item_keys = {"amount"};
  for (const char* table : {"id,amount\n1,5\nTOTAL,5\n", "id,amount\n,USD\n1,5\n"}) {
    read("t.csv", table);
    EXPECT_EQ(summary.rows, 2);
    EXPECT_THAT(summary.warnings, ElementsAre(testing::Field(&diagnostic::code, "totals-or-units"))) << table;
  }
  read("t.csv", "id,amount\n1,5\n,6\n");
  EXPECT_THAT(summary.warnings, testing::IsEmpty());
}

TEST_F(ReadRows, ACodeFenceIsNamed) {
  EXPECT_THAT(read("t.csv", "```csv\nid\n1\n```\n"), HasSubstr("t.csv:1: the table is inside a Markdown"));
}

TEST_F(ReadRows, AQuoteInsideABareCellIsText) {
  EXPECT_EQ(read("t.tsv", "a\tb\n5\" disk\t\n\tx, y\n"),
            R"([{"a": "5\" disk", "b": ""}, {"a": "", "b": "x, y"}])");
}

TEST_F(ReadRows, AnAmbiguousTableIsRefusedWithItsLine) {
  EXPECT_THAT(read("t.csv", "a,b\n\"1\n1\",2\n1,2,3\n"), HasSubstr("t.csv:4: the header on line 1 has 2"));
  EXPECT_THAT(read("t.csv", "a,b\n1,2,3\n4,5,6\n"), HasSubstr("t.csv:2: the header"));
  EXPECT_THAT(read("t.csv", "a,b\n1,2\n3\n"), HasSubstr("t.csv:3: the header"));
  EXPECT_EQ(read("t.csv", "a, a,a_2\n1,2,3\n"), R"([{"a": "1", "a_3": "2", "a_2": "3"}])");
  EXPECT_THAT(read("t.csv", "a,b\n1,\"open\n2,x\n"),
              HasSubstr("t.csv:2: a quote in this row is never closed"));
  EXPECT_THAT(read("t.csv", "a,b\n1,\"open\n2,\"x\"\n"), HasSubstr("t.csv:2: a quoted cell"));
  EXPECT_EQ(read("t.csv", "Price $,Price %\n1,2\n"), R"([{"Price $": "1", "Price %": "2"}])");
  options.item_keys = {"price"};
  EXPECT_THAT(read("t.csv", "Price $,Price %\n1,2\n"), HasSubstr("'Price $' or 'Price %'"));
}

TEST_F(ReadRows, EmptyInputHasNoRows) {
  for (const char* name : {"t.csv", "t.jsonl", "t.txt"}) {
    EXPECT_EQ(read(name, ""), "[]");
  }
  EXPECT_EQ(read("t.json", " [ ] "), "[]");
  EXPECT_EQ(read("t.csv", "a,b\n"), "[]");
  EXPECT_THAT(summary.headers, ElementsAre("a", "b"));
  EXPECT_EQ(summary.warnings.at(0).code, "no-rows");
}

TEST_F(ReadRows, JsonLines) {
  EXPECT_EQ(read("t.JSONL", "\uFEFF{\"a\": 1}\r\n \r\n\"x\""), R"([{"a": 1}, "x"])");
  EXPECT_THAT(read("t.jsonl", "1\n\n{\"é\": x}\n"), HasSubstr("t.jsonl:3:7: this line is not JSON"));
  EXPECT_THAT(read("t.jsonl", "[\n1\n]\n"), HasSubstr("name the file .json"));
}

TEST_F(ReadRows, AJsonList) {
  EXPECT_EQ(read("t.json", "\uFEFF[1,\r\n {\"a\": [2.5]}, \"x\" ]\n"), R"([1, {"a": [2.5]}, "x"])");
  EXPECT_THAT(read("t.json", "{\"a\": 1}\n"), HasSubstr("name the file .jsonl"));
  EXPECT_THAT(read("t.json", "[1,\n{\"a\" 1}]"), HasSubstr("t.json:2:6: not a JSON list"));
  EXPECT_THAT(read("t.json", "[1, 2"), HasSubstr("check that the file is complete"));
  EXPECT_THAT(read("t.json", "[1, ]"), HasSubstr("remove the comma"));
  EXPECT_THAT(read("t.json", "[1] [2]"), HasSubstr("more text follows"));
  EXPECT_THAT(read("t.json", std::string(1000, '[')), HasSubstr("levels deep"));
}

TEST_F(ReadRows, AFolderIsSortedAndLeavesHiddenFilesOut) {
  folder.write("d/b.md", "two\r\n");
  folder.write("d/a/z.txt", "\uFEFFone");
  folder.write("d/.git/index", "\xFF");
  const char* expected = R"([{"path": "a/z.txt", "text": "one"}, {"path": "b.md", "text": "two\n"}])";
  EXPECT_EQ(read_path(folder / "d"), expected);
  EXPECT_EQ(read_path(folder / "d/"), expected);
  folder.write("d/c.bin", "\x89PNG");
  EXPECT_THAT(read_path(folder / "d"), HasSubstr("d/c.bin:1: this line holds bytes"));
}

TEST_F(ReadRows, AFolderReadsEmptyAndLinkedFilesAndNamesWhatItSkips) {
  namespace fs = std::filesystem;
  folder.write("d/empty.txt", "");
  fs::create_symlink(folder.write("elsewhere/a.txt", "a"), folder / "d/link.txt");
  fs::create_symlink(folder / "elsewhere", folder / "d/linked");
  fs::create_symlink(folder / "none", folder / "d/broken");
  EXPECT_EQ(read_path(folder / "d"),
            R"([{"path": "empty.txt", "text": ""}, {"path": "link.txt", "text": "a"}])");
  EXPECT_THAT(summary.warnings.at(0).message, HasSubstr("2 entries"));
}

TEST_F(ReadRows, OtherEncodingsMustBeNamed) {
  EXPECT_THAT(read("t.txt", "a\ncaf\xE9\n"), HasSubstr("t.txt:2: this line holds bytes that are not UTF-8"));
  EXPECT_THAT(read("t.txt", "a\ncaf\xC3"), HasSubstr("t.txt:2:"));
  EXPECT_THAT(read("t.csv", "PK\3\4\0\0"s), HasSubstr("workbook"));
  options.encoding = "windows-1252";
  EXPECT_EQ(read("t.txt", "caf\xE9 \n\n"), R"(["café"])");
  options.encoding = "utf-16";
  EXPECT_EQ(read("t.txt", "\xFF\xFEx\0\r\0\n\0y\0"s), R"(["x", "y"])");
  options.encoding = "klingon";
  EXPECT_THAT(read("t.txt", "x"), HasSubstr("unknown encoding 'klingon'"));
}

TEST_F(ReadRows, CharactersAndLineEndsSurviveBlockBoundaries) {
  constexpr std::size_t count = 20'000;  // Rows of 7 bytes, so a boundary falls at every offset in one.
  std::string content;
  for (std::size_t row = 0; row < count; ++row) {
    content += "€é\r\n";
  }
  EXPECT_EQ(read("t.txt", content), to_json(value_list(count, "€é")));
  EXPECT_THAT(read("t.txt", content + "\xFF"), HasSubstr("t.txt:20001:"));
}

TEST_F(ReadRows, TheLimitStopsShortOfABadRow) {
  options.limit = 1;
  EXPECT_EQ(read("t.csv", "a,b\n1,2\n3\n"), R"([{"a": "1", "b": "2"}])");
  EXPECT_EQ(read("t.jsonl", "1\nx\xFF"), "[1]");
  EXPECT_EQ(read("t.json", "[1, x"), "[1]");
}

TEST_F(ReadRows, RefusesWhatItCannotRead) {
  EXPECT_THAT(read_path(folder / "none.csv"), HasSubstr("No such file"));
  EXPECT_THAT(read("t.xlsx", "PK"), HasSubstr("damaged, cut short or encrypted"));
  EXPECT_THAT(read("t.xls", "x"), HasSubstr("save it as .xlsx"));
  EXPECT_THAT(read("t.avro", "x"), HasSubstr("use .jsonl"));
  EXPECT_THAT(read("t.txt", "a\n" + std::string(limits::row_bytes + 1, 'x')),
              HasSubstr("t.txt:2: a row is larger"));
}

}  // namespace
}  // namespace mkfan
