#pragma once

#include <string>

#include "runtime/interpreter/rules.hpp"
#include "runtime/value/list.hpp"

namespace mkfan {

struct file_settings {
  bool enabled = true;
  std::string workspace;
  bool writable = false;
  std::string config_file;  ///< Never written: it says which programs may run.
  guard_set guards;
};

/// `list_files`, `read_file` and `write_file`. Each takes the tool's input and gives its observation.
/// A path is checked as written and again with its links resolved. That confines a machine, which can
/// make no link; it does not confine another program that changes the folder meanwhile.
class file_tools {
public:
  explicit file_tools(file_settings settings);

  /// The workspace, as an absolute path without links.
  [[nodiscard]] const std::string& root() const { return settings_.workspace; }
  /// Empty unless the workspace is missing.
  [[nodiscard]] std::string problem() const;

  /// The absolute path of a file that `read` could read. @throws tool_refusal for any other.
  [[nodiscard]] std::string readable_file(const std::string& path) const;

  [[nodiscard]] std::string list(const value& input, chunk_source& chunks) const;
  [[nodiscard]] std::string read(const value& input, chunk_source& chunks) const;
  [[nodiscard]] std::string write(const value& input, chunk_source& chunks) const;

private:
  file_settings settings_;
};

}  // namespace mkfan
