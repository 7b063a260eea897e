#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/frame.hpp"

/// The question with which a run's top machine, or a machine that it calls, waits for a person.
namespace mkfan {

struct run_question : question {
  std::string id;  ///< No other question of any run has it, though the same words are asked again.
};

/// It outlasts a cancel, since the run can still go on with an answer.
[[nodiscard]] std::optional<run_question> question_of(const run_reader& reader);

/// `{state, output}` of the state that escalated, and `item` if its machine has one. Long lists are abridged.
/// @pre There is a question.
[[nodiscard]] value_map subject_of_question(run_reader& reader);

/// `q` and twelve digits of the hash. The letter keeps a spreadsheet from reading it as a number.
[[nodiscard]] std::string question_id_of(std::uint64_t hash);

}  // namespace mkfan
