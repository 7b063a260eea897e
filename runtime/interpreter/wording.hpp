#pragma once

#include "runtime/interpreter/calls.hpp"
#include "runtime/interpreter/plan.hpp"

/// Every sentence that mkfan itself says to a model. Stored requests are rendered again and checked against
/// their hashes, so a change here takes a new `edition`.
namespace mkfan::wording {

/// Which part of a fold a call is.
enum class fold_part { none, rows, partial_results, last };
[[nodiscard]] inline bool is_partial(fold_part part) {
  return part == fold_part::rows || part == fold_part::partial_results;
}

struct system_message {
  std::string text;
  text_span schema_note;  ///< Where `text` states the schema.
  std::string long_form;  ///< The same, as editions before the terse one word it.
};
[[nodiscard]] system_message produce_system(const machine_state& state, const json_schema* schema,
                                            fold_part part, bool has_fence, fold_subject subject);
[[nodiscard]] std::string repair_feedback(std::string_view condition);
inline constexpr std::string_view rejected_reply = "\n\n[Schema feedback] This earlier reply was rejected:\n";
inline constexpr std::string_view rejected_because = "\nThe reason:\n";
inline constexpr std::string_view answer_again = "\nAnswer again, in full, without that fault.";

/// Follows a row's own system message, when several rows share a call.
inline constexpr std::string_view pack_rule =
    "\n\nAll of the above describes the output for one row. This task has several rows, each after a line "
    "of its own that gives its number in square brackets. Do each row as if it were the only one: nothing in "
    "one row bears on another. Reply with one JSON object and nothing else. Its keys are the rows' numbers, "
    "and the value of each is that row's whole output, ";
inline constexpr std::string_view packed_as_text = "as a JSON string.";
inline constexpr std::string_view packed_as_json = "as the JSON that it is.";

/// At least `bytes` of text that asks for nothing, and takes many tokens.
[[nodiscard]] std::string padding(std::size_t bytes);

[[nodiscard]] std::string judge_system();
inline constexpr std::string_view judge_output = "The output to judge:\n";
inline constexpr std::string_view judge_reasoning = "\n\nThe reasoning behind it:\n";
inline constexpr std::string_view judge_context = "\n\nThe workflow's data:\n";
[[nodiscard]] std::string judge_options(const std::vector<std::string_view>& conditions);
inline constexpr std::string_view judge_again =
    "\n\nReply with only {\"choice\": k}, where k is the number of one of these options.";

/// For an output that is too long for one verdict.
[[nodiscard]] std::string notes_system(fold_part part);
inline constexpr std::string_view notes_subject = "The part to take notes on:\n";
inline constexpr std::string_view judge_notes =
    "The output to judge is a list that is too long to show. These notes were taken on its parts, and "
    "together they cover every entry:\n";

}  // namespace mkfan::wording
