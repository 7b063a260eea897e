#include "base/diagnostic.hpp"

#include <utility>

namespace mkfan {

std::string to_string(const location& where) {
  std::string text = where.file;
  if (where.line != 0) {
    text += ":" + std::to_string(where.line);
    if (where.column != 0) {
      text += ":" + std::to_string(where.column);
    }
  }
  return text;
}

std::string to_string(severity level) {
  switch (level) {
    case severity::error:
      return "error";
    case severity::warning:
      return "warning";
    case severity::note:
      break;
  }
  return "note";
}

std::string to_string(const diagnostic& finding, const advice_wording& word) {
  std::string text = to_string(finding.where);
  text += (text.empty() ? "" : ": ") + finding.message;
  return finding.remedy.empty() ? text : text + " (" + word(finding.remedy) + ")";
}

input_error::input_error(diagnostic finding) : input_error{std::vector{std::move(finding)}} {}

input_error::input_error(std::vector<diagnostic> findings)
    : findings_{std::move(findings)}, summary_{to_string(findings_.front(), {})} {}

std::string to_string(const std::exception& cause, const advice_wording& word) {
  const auto* refusal = dynamic_cast<const input_error*>(&cause);
  return refusal != nullptr ? to_string(refusal->findings().front(), word) : cause.what();
}

}  // namespace mkfan
