#pragma once

#include <cstddef>
#include <exception>
#include <string>
#include <vector>

#include "base/advice.hpp"

namespace mkfan {

/// A place in a file. Lines and columns count from 1; 0 means unknown.
struct location {
  std::string file;
  std::size_t line = 0;
  std::size_t column = 0;
};

enum class severity { error, warning, note };

/// Something to tell the user about their input: where, what, and how to fix it.
struct diagnostic {
  severity level = severity::error;
  std::string code;  ///< Stable and kebab-case, for scripts.
  location where;
  std::string message;
  advice remedy;
  std::string excerpt;  ///< The source line at `where`, when there is one.
};

/// `file:line:column`, as far as it is known.
[[nodiscard]] std::string to_string(const location& where);
[[nodiscard]] std::string to_string(severity level);
/// One line: the place, the message and the remedy.
[[nodiscard]] std::string to_string(const diagnostic& finding, const advice_wording& word);

/// Bad usage or input, found before anything was spent. The command prints it and exits with 2.
class input_error : public std::exception {
public:
  explicit input_error(diagnostic finding);
  /// @pre `findings` is not empty.
  explicit input_error(std::vector<diagnostic> findings);

  /// The first finding, with its remedy `unworded`. A front end shows `findings`.
  [[nodiscard]] const char* what() const noexcept override { return summary_.c_str(); }
  [[nodiscard]] const std::vector<diagnostic>& findings() const { return findings_; }

private:
  std::vector<diagnostic> findings_;
  std::string summary_;
};

/// What went wrong in one line, with the remedy of an `input_error`.
[[nodiscard]] std::string to_string(const std::exception& cause, const advice_wording& word);

}  // namespace mkfan
