#pragma once

#include <tl/expected.hpp>

#include "base/advice.hpp"
#include "runtime/interpreter/calls.hpp"
#include "runtime/interpreter/site.hpp"
#include "runtime/interpreter/verdict.hpp"

/// Whether a model's reply can be used, and as what. The interpreter, the cache and `retry` all ask here.
namespace mkfan {

/// What a request demands of its reply.
struct reply_form {
  bool strict = false;
  bool keeps_empty = true;
  bool keeps_truncated = true;
  bool for_judge = false;  ///< A verdict, or notes for one.
  parse_mode parse = parse_mode::none;
  std::optional<json_schema> schema;
  std::size_t options = 0;  ///< For a verdict, with "none of these"; 0 for any other reply.

  /// Takes from `rules` which flawed replies are kept.
  void follow(const run_rules& rules);
};

/// The form of a plain text at `site`.
[[nodiscard]] reply_form text_form(const state_site& site);

/// How a machine reports the error of one of its states.
enum class error_kind {
  state,  ///< After `state-error: `.
  named,  ///< As it is, since a halt has that name: `refusal`, `provider-error`, `prompt-overflow` and the
          ///< like.
};

struct reply_fault {
  enum { lasting, chance, malformed, too_long } kind = lasting;  ///< A `chance` may not come again.
  std::string error;
  advice hint;
  error_kind reported_as = error_kind::state;
};

[[nodiscard]] tl::expected<value, reply_fault> read_output(const reply_form& form, const call_result& reply);
/// The number is that of an option.
[[nodiscard]] tl::expected<judge_choice, reply_fault> read_verdict(const reply_form& form,
                                                                   const call_result& reply);
/// Why the reply cannot be used, whichever of the two it is.
[[nodiscard]] std::optional<reply_fault> fault_of(const reply_form& form, const call_result& reply);

}  // namespace mkfan
