#pragma once

#include "base/files/temporary_folder.hpp"
#include "client/tables/byte_source.hpp"

namespace mkfan {

/// The `duckdb` program at work in a private folder. It is given no shell, no start-up file, no extension to
/// download, and of the environment only PATH and HOME. Users' paths reach it as links in that folder.
class duckdb_folder {
public:
  [[nodiscard]] std::string path_of(const std::string& name) const { return folder_.path() + "/" + name; }

  /// What the script prints. If it fails, the source ends by calling `fail` with the program's last words.
  [[nodiscard]] byte_source run(const std::string& script,
                                std::function<void(const std::string&)> fail) const;

private:
  temporary_folder folder_;
};

/// `text` between two of `quote`: `'` for a string, and `"` for a name.
[[nodiscard]] std::string sql_quoted(std::string_view text, char quote);

}  // namespace mkfan
