#include <fmt/format.h>

#include <filesystem>

#include "base/files/atomic_file.hpp"
#include "base/limits.hpp"
#include "client/tables/columns.hpp"
#include "client/tables/duckdb.hpp"
#include "client/tables/output_table.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

/// Shows each row of `query` to `take`, until that returns false.
void for_each_result(const duckdb_folder& duckdb, const input_file& file, const std::string& query,
                     const std::function<bool(const value&)>& take) {
  const std::string script = "COPY (" + query + ") TO '/dev/stdout' (FORMAT json, USE_TMP_FILE false);";
  text_source lines{file.name, duckdb.run(script, std::bind_front(refuse_damaged, file.name)), "UTF-8"};
  while (const std::optional<std::string_view> line = lines.next_line()) {
    const auto row = parse_input_json(*line);
    if (!row) {
      refuse_unreadable(file.name, fmt::format("row {}: {}", lines.line_number(), row.error().message));
    }
    if (!take(*row)) {
      return;
    }
  }
}

/// A float has room for 15 digits, so a wider decimal is read as text.
bool is_wide_decimal(const std::string& type) {
  constexpr std::string_view prefix = "DECIMAL(";
  return type.starts_with(prefix) && type.ends_with(')') && std::stoi(type.substr(prefix.size())) > 15;
}

/// The narrowest type that holds every value of a column exactly.
class type_guess {
public:
  void observe(const value& cell) {
    constexpr std::int64_t exact_in_a_float = std::int64_t{1} << 53;
    const std::int64_t* integer = cell.if_integer();
    has_values_ = has_values_ || !cell.is_null();
    are_booleans_ = are_booleans_ && (cell.is_null() || cell.if_bool() != nullptr);
    are_integers_ = are_integers_ && (cell.is_null() || integer != nullptr);
    are_floats_ = are_floats_ &&
                  (cell.is_null() || cell.if_float() != nullptr ||
                   (integer != nullptr && *integer >= -exact_in_a_float && *integer <= exact_in_a_float));
  }

  [[nodiscard]] const char* type() const {
    return !has_values_    ? "VARCHAR"
           : are_booleans_ ? "BOOLEAN"
           : are_integers_ ? "BIGINT"
           : are_floats_   ? "DOUBLE"
                           : "VARCHAR";
  }

private:
  bool has_values_ = false;
  bool are_booleans_ = true;
  bool are_integers_ = true;
  bool are_floats_ = true;
};

std::vector<std::string> types_of(const output_table& table, const write_job& job) {
  std::vector<type_guess> guesses(table.columns().size());
  job.rows([&](const output_row& row) {
    for (std::size_t at = 0; const value& cell : table.cells_of(row)) {
      guesses[at++].observe(cell);
    }
  });
  std::vector<std::string> types;
  for (const output_table::column& each : table.columns()) {
    const bool is_known = !each.type.empty() && each.type != percent_type;
    types.emplace_back(is_known ? each.type : guesses[types.size()].type());
  }
  return types;
}

/// Keys are numbers, so that no column's name has to suit JSON and SQL at once.
std::size_t stage_rows(const std::string& path, const output_table& table,
                       const std::vector<std::string>& types, const write_job& job) {
  atomic_file staged{path};
  std::size_t count = 0;
  job.rows([&](const output_row& row) {
    value_map fields;
    for (const value& cell : table.cells_of(row)) {
      const bool as_text = types[fields.size()] == "VARCHAR" && !cell.is_null();
      fields.set(fmt::format("c{}", fields.size()), as_text ? value{cell_text(cell, job.chunks)} : cell);
    }
    staged.write(to_json(fields, job.chunks) + "\n");
    ++count;
  });
  staged.commit();
  return count;
}

}  // namespace

void read_parquet(const input_file& file, row_feed& rows) {
  static_cast<void>(open_plain(file));
  const duckdb_folder duckdb;
  std::filesystem::create_symlink(std::filesystem::absolute(file.path), duckdb.path_of("in.parquet"));
  std::vector<std::string> names;
  std::vector<std::string> selected;
  for_each_result(duckdb, file, "SELECT * FROM (DESCRIBE FROM 'in.parquet')", [&](const value& column) {
    names.push_back(column["column_name"].text());
    const std::string& type = rows.summary.types.emplace_back(column["column_type"].text());
    selected.push_back(
        fmt::format("#{0}{1} AS c{0}", names.size(), is_wide_decimal(type) ? "::VARCHAR" : ""));
    return true;
  });
  const column_map columns{names, rows, {file.name}};
  const std::string query = fmt::format("SELECT {} FROM 'in.parquet'", fmt::join(selected, ", "));
  for_each_result(duckdb, file, query, [&](const value& row) {
    value_list cells;
    for (const auto& entry : row.entries()) {
      cells.push_back(entry.second);
    }
    if (!rows.full()) {
      rows.add(columns.row_of(cells));
    }
    return !rows.full();
  });
}

write_summary write_parquet(const write_job& job) {
  const output_table table{job.rows, job.options};
  const std::vector<std::string> types = types_of(table, job);
  const duckdb_folder duckdb;
  const std::size_t count = stage_rows(duckdb.path_of("rows.jsonl"), table, types, job);
  std::vector<std::string> selected;
  std::vector<std::string> declared;
  for (std::size_t at = 0; at < types.size(); ++at) {
    selected.push_back(fmt::format("c{} AS {}", at, sql_quoted(table.columns()[at].name, '"')));
    declared.push_back(fmt::format("c{}: {}", at, sql_quoted(types[at], '\'')));
  }
  const std::string script = fmt::format(
      "COPY (SELECT {} FROM read_json('rows.jsonl', format = 'newline_delimited', columns = {{{}}}, "
      "maximum_object_size = {})) TO 'out.parquet' (FORMAT parquet);",
      fmt::join(selected, ", "), fmt::join(declared, ", "), 2 * (limits::row_bytes + limits::reply_bytes));
  const auto fail = [](const std::string& cause) {
    throw std::runtime_error{"cannot write Parquet: " + cause};
  };
  drain(duckdb.run(script, fail), [](std::string_view /*printed*/) {});
  drain(open_plain({"out.parquet", duckdb.path_of("out.parquet")}), job.write);
  return {count};
}

}  // namespace mkfan
