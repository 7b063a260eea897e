#include "client/tables/row_writer.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "base/files/files.hpp"
#include "client/tables/read_rows.hpp"
#include "runtime/value/json.hpp"
#include "tests/support/scratch_folder.hpp"

namespace mkfan {
namespace {

output_row ok_row(std::string_view item, std::string_view output) {
  return {.status = row_status::ok, .item = parse_json(item).value(), .output = parse_json(output).value()};
}

std::string written(const std::string& name, const std::vector<output_row>& rows,
                    const std::vector<std::string>& headers = {}, chunk_source& chunks = no_chunks()) {
  const scratch_folder folder;
  const row_source source = [&](const row_visitor& visit) { std::for_each(rows.begin(), rows.end(), visit); };
  EXPECT_EQ(row_writer{folder / name}.write(source, {{headers}}, chunks).rows, rows.size());
  return read_document(folder / name);
}

TEST(RowWriter, JsonLines) {
  const output_row failed{1, row_status::failed, "b", {}, "no", 7};
  EXPECT_EQ(
      written("o.jsonl", {ok_row("1", "[2]"), failed}),
      R"({"index": 0, "status": "ok", "item": 1, "output": [2], "error": null, "tokens": null, "models": []})"
      "\n"
      R"({"index": 1, "status": "failed", "item": "b", "output": null, "error": "no", "tokens": 7, "models": []})"
      "\n");
}

TEST(RowWriter, CsvShowsTheOriginalHeadersAndEveryOutputKey) {
  const output_row failed{.status = row_status::failed, .item = value_map{{"id", "3"}}, .error = "a, b"};
  EXPECT_EQ(written("o.csv",
                    {ok_row(R"({"ID_": "1", "id": "1", "Body": "x"})", R"({"a": 1.5})"),
                     ok_row(R"({"column_1": "0", "ID_": "2", "id": "2"})", R"({"b": ["q"], "a": null})")},
                    {"column_1", "I.D.", "Body"}),
            "column_1,I.D.,Body,a,b,status,error\n,1,x,1.5,,ok,\n0,2,,,\"[\"\"q\"\"]\",ok,\n");
  EXPECT_EQ(written("o.csv", {failed}), "id,status,error\n3,failed,\"a, b\"\n");
  EXPECT_EQ(written("o.csv", {}, {"A", "B"}), "A,B,status,error\n");
}

TEST(RowWriter, ValuesThatAreNoObjectGetOneColumn) {
  EXPECT_EQ(written("o.csv", {ok_row("\"x\"", "\"y\""), ok_row("2", R"({"k": true})")}),
            "item,k,output,status,error\nx,,y,ok,\n2,true,,ok,\n");
}

TEST(RowWriter, ClashingNamesGetAPrefix) {
  EXPECT_EQ(written("o.csv", {ok_row(R"({"Status": 1, "a": 2})", R"({"a": 3, "error": 4, "output_a": 5})")}),
            "input_Status,a,output_output_a,output_error,output_a,status,error\n1,2,3,4,5,ok,\n");
}

TEST(RowWriter, EndlessKeysStayInOneColumn) {
  std::vector<output_row> rows(1001, ok_row("0", "0"));
  for (std::size_t at = 0; at < rows.size(); ++at) {
    rows[at].output = value_map{{std::to_string(at), 1}};
  }
  EXPECT_THAT(written("o.csv", rows),
              testing::StartsWith("item,output,status,error\n0,\"{\"\"0\"\": 1}\",ok,\n"));
}

TEST(RowWriter, FormulasAreDisarmedAndNumbersAreNot) {
  const auto cell = [](const value& content) {
    const std::string text = written("o.csv", {{.status = row_status::ok, .output = content}});
    const std::size_t start = text.find('\n') + 1;
    return text.substr(start, text.rfind(",ok") - start);
  };
  for (const std::string formula : {"=1+1", "@SUM(A1)", "-1+2", "+cmd|x", " =A1", "-", "-inf", "- item"}) {
    EXPECT_EQ(cell(formula), "'" + formula);
  }
  for (const char* harmless : {"-5", "+1.5e-3", "007", "a=b"}) {
    EXPECT_EQ(cell(harmless), harmless);
  }
  EXPECT_EQ(cell(-2.5), "-2.5");
  EXPECT_EQ(cell("\tx"), "\"'\tx\"");
  EXPECT_THAT(written("o.csv", {ok_row("null", R"({"=key": 1})")}), testing::StartsWith("'=key,"));
}

TEST(RowWriter, ReadsChunkedLists) {
  struct one_chunk : chunk_source {
    value load(const std::string& /*hash*/) override { return value_list{1, 2}; }
  } chunks;
  const output_row row{.status = row_status::ok, .output = chunked_list{{{.count = 2, .hash = "h"}}}};
  EXPECT_THAT(written("o.csv", {row}, {}, chunks), testing::HasSubstr("[1, 2]"));
  EXPECT_THAT(written("o.jsonl", {row}, {}, chunks), testing::HasSubstr("[1, 2]"));
}

TEST(RowWriter, ABadPathIsRefusedAtOnceAndAGoodOneLeavesNoTrace) {
  const scratch_folder folder;
  EXPECT_THROW(row_writer{folder / "o.ods"}, input_error);
  EXPECT_THROW(row_writer{folder / "none/o.csv"}, input_error);
  const row_writer unused{folder / "o.csv"};
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
  folder.write("d.csv/x", "");
  EXPECT_THROW(row_writer{folder / "d.csv"}, input_error);
}

RC_GTEST_PROP(RowWriter, ACsvReadsBackAsItWasWritten, ()) {
  const auto text = rc::gen::container<std::string>(rc::gen::elementOf(std::string{"a0 ,;\"\n'"}));
  const value item = value_map{{"left", *text}, {"right", *text}};
  const scratch_folder folder;
  value back;
  read_rows(folder.write("t.csv", written("o.csv", {{.item = item}})), {},
            [&](value row) { back = std::move(row); });
  RC_ASSERT(back["left"].text() == item["left"].text());
  RC_ASSERT(back["right"].text() == item["right"].text());
}

}  // namespace
}  // namespace mkfan
