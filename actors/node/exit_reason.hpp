#pragma once

#include <caf/error.hpp>

#include <exception>
#include <string>

namespace mkfan {

/// Why an actor ended before its work did, as its monitor learns it.
enum class exit_cause : std::uint8_t {
  fault = 1,      ///< It threw: a bug, or a lack of memory. A new actor may do better.
  store_failure,  ///< The store failed, or what it holds is damaged. A new actor would meet the same.
  deposed,        ///< Its place in the journal was taken.
};

[[nodiscard]] caf::error exit_reason(exit_cause cause, std::string text = {});
[[nodiscard]] caf::error exit_reason_for(const std::exception_ptr& thrown);

[[nodiscard]] bool has_cause(const caf::error& reason, exit_cause cause);
/// Empty for a normal end.
[[nodiscard]] std::string text_of(const caf::error& reason);

}  // namespace mkfan
