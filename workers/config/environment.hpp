#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"

namespace mkfan {

struct env_file {
  std::string path;
  std::map<std::string, std::string, std::less<>> variables;
  std::vector<diagnostic> warnings;  ///< One for each line that was skipped. They quote nothing.
};

/// Reads `NAME=value` lines as python-dotenv does: `export`, quotes, comments, `${NAME}` and
/// `${NAME:-default}`. @throws input_error when `bytes` are not text.
[[nodiscard]] env_file parse_env_file(std::string_view bytes, const std::string& path);

/// Gives a variable's value, and is told whether a default stands in for an empty one.
using variable_reader = std::function<std::string(const std::string& name, bool has_default)>;

/// Replaces each `${NAME}` and `${NAME:-default}`. It stops once the result is longer than `most_bytes`.
[[nodiscard]] std::string expand_variables(std::string_view text, const variable_reader& read,
                                           std::size_t most_bytes = std::string::npos);

/// The process's variables, and below them those of `.env` files. An empty value hides no later one.
/// The process's own environment is never changed, so a child does not inherit what a file holds.
struct layered_environment {
  std::vector<env_file> files;  ///< Those that exist, the strongest first.

  /// Empty when no layer sets it.
  [[nodiscard]] std::string get(const std::string& name) const;
  /// "the environment", the path of a file, or empty when no layer sets it.
  [[nodiscard]] std::string source_of(const std::string& name) const;
};

}  // namespace mkfan
