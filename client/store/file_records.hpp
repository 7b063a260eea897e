#pragma once

#include "wire/ports/ports.hpp"

namespace mkfan {

/// The last attempt, on any computer, to write a run's output or its checkpoint.
struct file_attempt {
  std::string path;
  std::string host;
  std::string version;  ///< The `content_version` of the run then. Empty for a part of its rows.
  std::string error;    ///< Empty if it was written.
};

/// What the key-value store knows of one run's files. Paths are absolute, and HOST is this computer.
///
///     files.ID.HOST.sources   the paths that the run read
///     files.ID.HOST.PATH      the fingerprint of the content there that the run may replace
///     files.ID.last.OPTION    a `file_attempt`
class file_records {
public:
  file_records(std::shared_ptr<key_value> keys, const std::string& run);

  [[nodiscard]] std::vector<std::string> sources() const;
  void add_sources(const std::vector<std::string>& paths) const;

  [[nodiscard]] std::optional<std::string> replaceable(const std::string& path) const;
  void set_replaceable(const std::string& path, const std::string& fingerprint) const;

  [[nodiscard]] std::optional<file_attempt> last_attempt(const std::string& option) const;
  void set_last_attempt(const std::string& option, const file_attempt& made) const;

  /// Those of every computer.
  static void forget(key_value& keys, const std::string& run);

private:
  std::shared_ptr<key_value> keys_;
  std::string prefix_;
  std::string attempts_prefix_;
};

}  // namespace mkfan
