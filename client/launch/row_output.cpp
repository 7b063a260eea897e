#include "client/launch/row_output.hpp"

#include "client/tables/row_writer.hpp"
#include "wire/codec/advice.hpp"

namespace mkfan {
namespace {

std::vector<std::string> headers_of(const pb::Group& fan_out, const pb::Manifest& manifest) {
  const std::string digest = digest_of(fan_out.items());
  for (const pb::Manifest::Input& list : manifest.inputs()) {
    if (list.digest() == digest) {
      return {list.headers().begin(), list.headers().end()};
    }
  }
  return {};
}

output_row read_row(const run_reader& reader, group_view& fan_out, std::uint64_t index) {
  output_row shown{.index = index, .item = fan_out.item(index), .tokens = 0};
  if (const std::optional<pb::Row> row = fan_out.row_with_result(index)) {
    const pb::Outcome& outcome = row->outcome();
    shown.status = outcome.status() == pb::DONE ? row_status::ok : row_status::failed;
    shown.output = decode_value(outcome.result());
    shown.error = outcome.error();
    shown.hint = shown.status == row_status::failed ? reader.word(decode_hint(outcome)) : "";
    shown.tokens = outcome.input_tokens() + outcome.output_tokens();
  }
  return shown;
}

}  // namespace

std::optional<std::size_t> write_rows(run_reader& reader, const std::string& path, const std::string& state) {
  const row_writer writer{path};
  std::optional<group_view> fan_out = reader.top_fan_out(state);
  if (!fan_out) {
    return std::nullopt;
  }
  const row_source rows = [&](const row_visitor& visit) {
    for (std::uint64_t index = 0; index < fan_out->header().width(); ++index) {
      visit(read_row(reader, *fan_out, index));
    }
  };
  return writer.write(rows, headers_of(fan_out->header(), reader.head().manifest()), reader.content());
}

}  // namespace mkfan
