#include <fmt/format.h>
#include <sqlite3.h>

#include <cmath>
#include <filesystem>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "client/tables/columns.hpp"
#include "client/tables/parts.hpp"

namespace mkfan {
namespace {

class sqlite_input {
public:
  explicit sqlite_input(const input_file& file) : name_{file.name} {
    static_cast<void>(open_plain(file));
    sqlite3* opened = nullptr;
    // An absolute path cannot be taken for a URI.
    const int status =
        sqlite3_open_v2(std::filesystem::absolute(file.path).c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
    database_.reset(opened);
    check(status == SQLITE_OK);
    sqlite3_db_config(opened, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);
    sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, limits::row_bytes);
    sqlite3_busy_timeout(opened, 5000);
  }

  void query(const std::string& sql) {
    sqlite3_stmt* prepared = nullptr;
    check(sqlite3_prepare_v2(database_.get(), sql.c_str(), -1, &prepared, nullptr) == SQLITE_OK);
    statement_.reset(prepared);
    row_ = 0;
  }

  [[nodiscard]] std::vector<std::string> column_names() const {
    std::vector<std::string> names(static_cast<std::size_t>(sqlite3_column_count(statement_.get())));
    for (int at = 0; std::string & each : names) {
      each = to_valid_utf8(sqlite3_column_name(statement_.get(), at++));
    }
    return names;
  }

  [[nodiscard]] std::optional<value_list> next_row() {
    const int status = sqlite3_step(statement_.get());
    ++row_;
    if (status == SQLITE_DONE) {
      return std::nullopt;
    }
    check(status == SQLITE_ROW);
    value_list cells(static_cast<std::size_t>(sqlite3_column_count(statement_.get())));
    for (int at = 0; value & each : cells) {
      each = cell(at++);
    }
    return cells;
  }

private:
  [[nodiscard]] value cell(int at) const {
    sqlite3_stmt* row = statement_.get();
    switch (sqlite3_column_type(row, at)) {
      case SQLITE_INTEGER:
        return sqlite3_column_int64(row, at);
      case SQLITE_FLOAT:
        return std::isfinite(sqlite3_column_double(row, at)) ? value{sqlite3_column_double(row, at)}
                                                             : value{};
      case SQLITE_TEXT:
        return text_of(at);
      case SQLITE_BLOB: {
        const auto* bytes = static_cast<const unsigned char*>(sqlite3_column_blob(row, at));
        return fmt::format("{:02x}", fmt::join(bytes, bytes + sqlite3_column_bytes(row, at), ""));
      }
      default:
        return {};
    }
  }

  [[nodiscard]] std::string text_of(int at) const {
    const auto* start = reinterpret_cast<const char*>(sqlite3_column_text(statement_.get(), at));
    std::string text{start, static_cast<std::size_t>(sqlite3_column_bytes(statement_.get(), at))};
    if (find_invalid_utf8(text)) {
      throw input_error{{.code = "bad-encoding",
                         .where = {name_, row_},
                         .message = fmt::format("the column '{}' of this row is not UTF-8 text",
                                                column_names().at(static_cast<std::size_t>(at))),
                         .remedy = "correct it, or read a view that leaves it out"}};
    }
    return text;
  }

  void check(bool succeeded) const {
    if (succeeded) {
      return;
    }
    const int code = sqlite3_errcode(database_.get());
    const std::string cause = sqlite3_errmsg(database_.get());
    code == SQLITE_CORRUPT || code == SQLITE_NOTADB ? refuse_damaged(name_, cause)
                                                    : refuse_unreadable(name_, to_valid_utf8(cause));
  }

  std::string name_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, sqlite3_close};
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_{nullptr, sqlite3_finalize};
  std::size_t row_ = 0;
};

}  // namespace

void read_sqlite(const input_file& file, row_feed& rows) {
  sqlite_input database{file};
  database.query(R"(SELECT name FROM sqlite_master WHERE type IN ('table', 'view')
                    AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name)");
  std::vector<std::string> tables;
  while (const std::optional<value_list> row = database.next_row()) {
    tables.push_back(row->front().text());
  }
  const std::string& table =
      tables[tables.size() == 1 && file.part.empty() ? 0 : find_part(file, tables, "table")];
  // An index that covers the table would give the rows in its own order.
  const std::unique_ptr<char, void (*)(void*)> sql{
      sqlite3_mprintf(R"(SELECT * FROM "%w" NOT INDEXED)", table.c_str()), sqlite3_free};
  database.query(sql.get());
  const column_map columns{database.column_names(), rows, {file.name}};
  std::optional<value_list> cells;
  while (!rows.full() && (cells = database.next_row())) {
    rows.add(columns.row_of(*cells));
  }
}

}  // namespace mkfan
