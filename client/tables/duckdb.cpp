#include "client/tables/duckdb.hpp"

#include "base/files/atomic_file.hpp"
#include "base/text.hpp"
#include "client/tables/formats.hpp"
#include "client/tables/program.hpp"

namespace mkfan {
namespace {

constexpr const char* settings = "SET autoinstall_known_extensions = false;\n";

}  // namespace

void require_duckdb(const std::string& path) {
  require_program("duckdb", "Parquet", path,
                  "install it with `pip install duckdb-cli` or `conda install duckdb-cli`");
}

byte_source duckdb_folder::run(const std::string& script,
                               std::function<void(const std::string&)> fail) const {
  write_atomically(path_of("script.sql"), settings + script);
  const child_command duckdb =
      plain_command({"duckdb", "-init", "/dev/null", "-batch", "-bail", "-f", "script.sql"}, folder_.path());
  return output_of(duckdb, [fail = std::move(fail)](const child_process& child) {
    if (child.exit_code() != 0) {
      const std::string words = to_valid_utf8(child.last_words());
      const std::size_t line = words.rfind('\n', words.find("Error")) + 1;
      fail(words.find("Error") != std::string::npos ? split(words.substr(line), '\n').front()
                                                    : "duckdb " + child.ending());
    }
  });
}

std::string sql_quoted(std::string_view text, char quote) {
  std::string quoted{quote};
  for (const char c : text) {
    quoted.append(c == quote ? 2 : 1, c == '\0' ? ' ' : c);
  }
  return quoted + quote;
}

}  // namespace mkfan
