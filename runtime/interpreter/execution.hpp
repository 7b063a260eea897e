#pragma once

#include "runtime/interpreter/requests.hpp"
#include "runtime/interpreter/wording.hpp"

namespace mkfan {

/// How often a reply that misses its schema goes back to the model, and how much of it is quoted then.
inline constexpr std::size_t schema_repairs = 2;
inline constexpr std::size_t quoted_reply_chars = 2000;

/// How one execution differs from another of the same state.
struct execution_notes {
  std::string feedback;
  wording::fold_part part = wording::fold_part::none;
  fold_subject subject = fold_subject::results;
  std::string variant;
  std::size_t conditions = 0;      ///< That it takes a judge's notes on; 0 for the state's own work.
  std::optional<model_tier> tier;  ///< In place of the state's.
  std::optional<std::string> rated_field;
};

/// One execution of a generative or tool state: a call, and further calls while the reply is unusable and
/// another may be better. A machine's own step and a fan-out's branch both go through it.
class execution {
public:
  /// The next call to make, or how it ended. A failed outcome has the bare reason, as a branch shows it.
  [[nodiscard]] std::variant<call_request, outcome> advance(const state_site& site, const scope& names,
                                                            const execution_notes& notes,
                                                            answer_queue& answers);
  /// Whether it failed because the prompt does not fit the model.
  [[nodiscard]] bool was_too_long() const { return too_long_; }

private:
  [[nodiscard]] std::variant<call_request, outcome> ask_model(const state_site& site, const scope& names,
                                                              const execution_notes& notes) const;
  [[nodiscard]] std::optional<outcome> read_reply(const state_site& site, const reply_form& form,
                                                  const call_result& reply);

  bool asked_again_ = false;
  bool too_long_ = false;
  std::size_t misses_ = 0;
  std::string rejected_;
  std::string complaint_;
  token_usage usage_;
};

/// The error with which a machine halts when an execution of its own fails for `reason`.
[[nodiscard]] std::string halt_error(const std::string& reason, error_kind kind = error_kind::state);

}  // namespace mkfan
