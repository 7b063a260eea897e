#include "client/tables/duckdb.hpp"

#include "base/files/atomic_file.hpp"
#include "base/os/variable.hpp"
#include "base/text.hpp"
#include "client/tables/formats.hpp"
#include "workers/tools/bound/child_process.hpp"

namespace mkfan {
namespace {

constexpr const char* settings = "SET autoinstall_known_extensions = false;\n";

child_command duckdb_in(const std::string& folder) {
  return {{"duckdb", "-init", "/dev/null", "-batch", "-bail", "-f", "script.sql"},
          folder,
          {"PATH=" + process_variable("PATH"), "HOME=" + process_variable("HOME"), "TZ=UTC"}};
}

}  // namespace

bool has_duckdb() {
  return can_start(duckdb_in("/"));
}

void require_duckdb(const std::string& path) {
  if (!has_duckdb()) {
    throw input_error{{.code = "program-missing",
                       .where = {path},
                       .message = "Parquet takes the program `duckdb`, which is not on the PATH",
                       .remedy = "install it with `pip install duckdb-cli` or `conda install duckdb-cli`"}};
  }
}

byte_source duckdb_folder::run(const std::string& script,
                               std::function<void(const std::string&)> fail) const {
  write_atomically(path_of("script.sql"), settings + script);
  const auto child = std::make_shared<child_process>(duckdb_in(folder_.path()));
  child->close_input();
  return [child, fail = std::move(fail), printed = std::string{}](std::span<char> buffer) mutable {
    while (printed.empty() && !child->finished()) {
      child->pump({}, printed, std::chrono::seconds{1});
    }
    if (printed.empty() && child->exit_code() != 0) {
      const std::string words = to_valid_utf8(child->last_words());
      const std::size_t line = words.rfind('\n', words.find("Error")) + 1;
      fail(words.find("Error") != std::string::npos ? split(words.substr(line), '\n').front()
                                                    : "duckdb " + child->ending());
    }
    const std::size_t count = printed.copy(buffer.data(), buffer.size());
    printed.erase(0, count);
    return count;
  };
}

std::string sql_quoted(std::string_view text, char quote) {
  std::string quoted{quote};
  for (const char c : text) {
    quoted.append(c == quote ? 2 : 1, c == '\0' ? ' ' : c);
  }
  return quoted + quote;
}

}  // namespace mkfan
