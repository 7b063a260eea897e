#include "client/rows/row_output.hpp"

namespace mkfan {

std::optional<write_summary> write_rows(run_reader& reader, const std::string& path,
                                        const pb::Options& options, const std::vector<row_status>& statuses) {
  const row_writer writer{path};
  row_table table{reader, options,
                  writer.writes_models() ? row_table::models::name : row_table::models::omit};
  if (table.first() == nullptr) {
    return std::nullopt;
  }
  row_selection rows{table, {statuses}};
  return writer.write([&](const row_visitor& show) { rows.visit_all(show); }, table.format_options(),
                      reader.content());
}

}  // namespace mkfan
