/// What each row passes through on one node, in order, without the sockets, the actors and the journal.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <fstream>

#include "base/assert.hpp"
#include "base/files/files.hpp"
#include "base/files/temporary_folder.hpp"
#include "client/tables/read_rows.hpp"
#include "client/tables/row_writer.hpp"
#include "runtime/value/json.hpp"
#include "runtime/yaml/yaml.hpp"
#include "tests/support/sequential_run.hpp"
#include "wire/codec/values.hpp"
#include "workers/providers/dialect.hpp"

namespace mkfan {
namespace {

constexpr std::size_t row_count = 10'000;

value_list make_rows() {
  value_list rows;
  for (std::size_t index = 0; index < row_count; ++index) {
    rows.emplace_back(value_map{{"id", fmt::format("i{:07}", index)}, {"text", std::string(200, 'x')}});
  }
  return rows;
}

/// Times `work`, which handles `rows` rows each time.
template <class Work>
void measure(benchmark::State& state, std::size_t rows, const Work& work) {
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(work());
  }
  state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(rows));
}

void read_input(benchmark::State& state, std::string_view suffix) {
  const temporary_folder folder;
  const std::string path = fmt::format("{}/rows.{}", folder.path(), suffix);
  const bool is_csv = suffix == "csv";
  std::ofstream file{path};
  file << (is_csv ? "id,text\n" : "");
  for (const value& row : make_rows()) {
    file << (is_csv ? row["id"].text() + "," + row["text"].text() : to_json(row)) << '\n';
  }
  file.close();
  measure(state, row_count, [&] { return read_rows(path, {}, [](const value& /*row*/) {}).rows; });
}
BENCHMARK_CAPTURE(read_input, jsonl, "jsonl");
BENCHMARK_CAPTURE(read_input, csv, "csv");

void encode_and_hash_chunks(benchmark::State& state) {
  const value rows = make_rows();
  measure(state, row_count, [&] {
    blob_set blobs;
    return encode_chunks(rows, blobs).size();
  });
}
BENCHMARK(encode_and_hash_chunks);

void decode_item(benchmark::State& state) {
  const std::string item = encode_value(make_rows().front());
  measure(state, 1, [&] { return decode_value(item); });
}
BENCHMARK(decode_item);

/// Each branch's prompts, the use of its replies, and the merge.
void interpret(benchmark::State& state, const char* entry) {
  program code;
  for (const std::string name : {"map", "map_judged", "judged"}) {
    const std::string path = fmt::format("{}/{}.mkl", MKFAN_MACHINES, name);
    code.machines.emplace(name, build_machine(parse_yaml(read_document(path), path).root));
  }
  const plan top{.rules = {.auto_budget = true}, .machine = entry, .context = {{"items", make_rows()}}};
  measure(state, row_count, [&] {
    sequential_run run{code,
                       [](const call_request& /*call*/) { return call_result{.text = R"({"choice": 1})"}; }};
    outcome ended = run.run(top);
    MKFAN_ASSERT(ended.status == run_status::done);
    return ended;
  });
}
BENCHMARK_CAPTURE(interpret, map, "map");
BENCHMARK_CAPTURE(interpret, map_judged, "map_judged");

void write_request(benchmark::State& state) {
  const auto api = make_openai_dialect({});
  const model_call call{.system = std::string(600, 's'), .user = std::string(300, 'u')};
  const model_history history;
  measure(state, 1, [&] { return api->body(call, api->fields(call, history)); });
}
BENCHMARK(write_request);

void read_reply(benchmark::State& state) {
  const auto api = make_openai_dialect({});
  constexpr std::string_view body = R"({"id": "c1", "object": "chat.completion", "model": "fake", "choices":
      [{"index": 0, "message": {"role": "assistant", "content": "i0000001"}, "finish_reason": "stop"}],
      "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}})";
  measure(state, 1, [&] {
    const value reply = parse_json(body).value();
    return std::pair{api->read_answer(reply).value(), api->read_usage(reply)};
  });
}
BENCHMARK(read_reply);

void write_output(benchmark::State& state, std::string_view suffix) {
  const temporary_folder folder;
  const row_writer writer{fmt::format("{}/rows.{}", folder.path(), suffix)};
  const value_list items = make_rows();
  const row_source rows = [&](const row_visitor& show) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      show({.index = index, .status = row_status::ok, .item = items[index], .output = items[index]["id"]});
    }
  };
  measure(state, row_count, [&] { return writer.write(rows, {}); });
}
BENCHMARK_CAPTURE(write_output, jsonl, "jsonl");
BENCHMARK_CAPTURE(write_output, csv, "csv");

}  // namespace
}  // namespace mkfan
