#pragma once

#include "wire/ports/ports.hpp"

namespace mkfan {

/// What the key-value store knows of one run's files on this computer. Paths are absolute.
///
///     files.ID.HOST.sources   the paths that the run read
///     files.ID.HOST.PATH      the fingerprint of the content there that the run may replace
class file_records {
public:
  file_records(std::shared_ptr<key_value> keys, const std::string& run);

  [[nodiscard]] std::vector<std::string> sources() const;
  void add_sources(const std::vector<std::string>& paths) const;

  [[nodiscard]] std::optional<std::string> replaceable(const std::string& path) const;
  void set_replaceable(const std::string& path, const std::string& fingerprint) const;

  /// Those of every computer.
  static void forget(key_value& keys, const std::string& run);

private:
  std::shared_ptr<key_value> keys_;
  std::string prefix_;
};

}  // namespace mkfan
