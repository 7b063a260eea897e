#include "client/rows/row_browser.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "base/files/record_spool.hpp"
#include "client/inspect/abridged.hpp"
#include "client/tables/formats.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_page_bytes = std::size_t{8} << 20;

pb::Options layout_for(run_reader& reader, const std::string& state) {
  pb::Options layout = reader.head().options();
  if (state.empty()) {
    return layout;
  }
  if (!reader.top_fan_out(state)) {
    throw input_error{{.code = "unknown-state",
                       .message = fmt::format("run '{}' has reached no fan-out '{}'", reader.id(), state),
                       .remedy = fmt::format("it has: {}", fmt::join(fan_out_paths(reader), ", "))}};
  }
  layout.clear_explode();
  layout.clear_output_states();
  layout.add_output_states(state);
  return layout;
}

/// With a reader of its own, since a search may read every row, and must not hold up other viewers.
struct opened_rows {
  opened_rows(const run_store& store, const rows_request& asked, row_table::models named)
      : reader{store.open(asked.run)},
        table{reader, layout_for(reader, asked.state), named},
        selected{table, asked.filter} {}

  void write(const file_format& format, const byte_sink& sink) {
    format.write({[&](const row_visitor& show) { selected.visit_all(show); }, table.format_options(),
                  reader.content(), sink});
  }

  run_reader reader;
  row_table table;
  row_selection selected;
};

const file_format& writable_format(const std::string& name) {
  const auto found = std::ranges::find(file_formats(), name, &file_format::name);
  if (found == file_formats().end() || found->write == nullptr) {
    throw input_error{{.code = "unknown-format",
                       .message = fmt::format("rows cannot be written as '{}'", name),
                       .remedy = "use csv, jsonl, xlsx or parquet"}};
  }
  if (found->require_program != nullptr) {
    found->require_program("");
  }
  return *found;
}

}  // namespace

value_map row_browser::page(const rows_request& asked, const page_request& wanted) const {
  opened_rows opened{store_, asked, wanted.is_brief ? row_table::models::omit : row_table::models::name};
  chunk_source& chunks = opened.reader.content();
  value_list rows;
  std::size_t bytes = 0;
  const row_visitor add = [&](output_row row) {
    for (value* part : {&row.item, &row.output}) {
      *part = wanted.is_brief ? abridged(*part, chunks, for_a_cell) : materialize(*part, chunks);
    }
    bytes += to_json(rows.emplace_back(json_row(row))).size();
  };
  row_range rest{wanted.within.first, std::min(wanted.within.end, opened.table.size())};
  while (rest.first < rest.end && rows.size() < wanted.limit && bytes < most_page_bytes) {
    wanted.from_the_end ? opened.selected.take_last(rest, add) : opened.selected.take_first(rest, add);
  }
  std::ranges::stable_sort(rows, {}, [](const value& row) { return row["index"].integer_or(0); });
  const std::vector<std::string> states = fan_out_paths(opened.reader);
  const pb::Group* first = opened.table.first();
  return {{"rows", std::move(rows)},
          {"next", rest.first < rest.end ? value{wanted.from_the_end ? rest.end : rest.first} : value{}},
          {"total", opened.table.size()},
          {"state", first != nullptr ? value{first->path()} : value{}},
          {"states", value_list{states.begin(), states.end()}}};
}

value_map row_browser::labels(const rows_request& asked) {
  opened_rows opened{store_, asked, row_table::models::omit};
  return labels_.count(opened.table);
}

byte_stream row_browser::download(const rows_request& asked, const std::string& format_name) const {
  const file_format& format = writable_format(format_name);
  const auto opened = std::make_shared<opened_rows>(
      store_, asked, format.write == write_json_lines ? row_table::models::name : row_table::models::omit);
  if (opened->table.first() == nullptr) {
    throw input_error{
        {.code = "no-fan-out",
         .message = fmt::format("run '{}' has reached no fan-out, so it has no rows", asked.run)}};
  }
  if (format.is_text) {
    return [opened, &format](const byte_sink& sink) { opened->write(format, sink); };
  }
  // The others have limits, and are made whole first, so that rows which pass one are refused with the cause.
  const auto pieces = std::make_shared<record_spool>();
  try {
    opened->write(format, [&](std::string_view bytes) { pieces->add(bytes); });
  } catch (const store_error&) {
    throw;
  } catch (const std::runtime_error& cause) {
    throw input_error{diagnostic{.code = "output-unwritable", .message = cause.what()}};
  }
  return [pieces](const byte_sink& sink) {
    for (std::uint64_t offset = 0; offset < pieces->end();) {
      sink(pieces->read(offset));
    }
  };
}

}  // namespace mkfan
