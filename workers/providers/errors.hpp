#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "runtime/interpreter/calls.hpp"

namespace mkfan {

/// A provider's complaint, out of whichever envelope it came in.
struct provider_error {
  int status = 0;  ///< The HTTP status, or the code inside an error that came with 200.
  std::string message;
  std::string param;     ///< The request field at fault, when the provider names it apart.
  std::string evidence;  ///< The whole error in lower case: its codes, details and message.
  std::optional<std::chrono::milliseconds> retry_after;
};

/// `document` is `body` as JSON, or null.
[[nodiscard]] provider_error read_error(int http_status, const value& document, std::string_view body);

/// Never `ok` or `adjusted`.
[[nodiscard]] call_status classify(const provider_error& error);

/// Whether the prompt does not fit the model, so that a shorter one may.
[[nodiscard]] bool is_too_long(const provider_error& error);

/// Whether the complaint is about the output cap, alone or together with the prompt.
[[nodiscard]] bool blames_output_cap(const provider_error& error);

/// Whether another key may be accepted.
[[nodiscard]] bool rejects_key(const provider_error& error);

/// Whether the model takes no system message. A chat template says so under any status, even 500.
[[nodiscard]] bool refuses_system_message(const provider_error& error);
/// Whether a request that had structured output may do better without.
[[nodiscard]] bool refuses_schema(const provider_error& error, bool names_another_field);

/// The field among `sent` that the provider does not take, if that is what `error` says.
[[nodiscard]] std::optional<std::string> find_refused_field(const provider_error& error,
                                                            const value_map& sent);

/// Whether nothing but its status makes the error fatal.
[[nodiscard]] bool may_pass(const provider_error& error);

}  // namespace mkfan
