#pragma once

#include "client/review/asking_tasks.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

struct given_answer {
  std::string branch;
  std::string question_id;  ///< May be empty for a branch's first question.
  std::string text;
};

/// An object with `branch`, `answer` and `question_id`. Any but text is taken as its JSON.
[[nodiscard]] given_answer read_answer(const value& fields);

/// Gives people's answers to a run, live or stopped, some thousands at a time.
///
/// It makes two lots of each that has an answered task: one that is ready, with the answers as spares, and
/// one that still asks. The journal takes the pair only in place of that very lot.
class answer_taker {
public:
  enum class mode {
    take,      ///< From a sheet, where a blank is a row that nobody has come to yet.
    take_all,  ///< Each is meant as an answer, so a blank one is refused.
    count,
  };

  /// @throws input_error when there is no such run.
  answer_taker(const run_store& store, const std::string& run, mode does = mode::take)
      : store_{store}, reader_{store.open(run)}, mode_{does} {}

  void add(given_answer answer);
  /// `{run, status, taken, blank, refused, waiting, refusals: [{branch, code, message}]}`, once the journal
  /// has all that is taken. Only the first refusals are listed.
  /// @throws store_error when a live run's owner does not store them.
  [[nodiscard]] value_map finish();

private:
  struct answered_lot {
    pb::Parked change;
    std::vector<given_answer> answers;
  };

  void flush();
  [[nodiscard]] std::vector<answered_lot> answer_lots(std::vector<given_answer> answers);
  [[nodiscard]] bool fits(const given_answer& answer, const pb::ParkedTask& task, asking_tasks& asking);
  /// Answers whose lot someone else has replaced first are pending again.
  void commit(std::vector<answered_lot> lots);
  void await_replacement(const std::vector<answered_lot>& lots);
  void refuse(const given_answer& answer, const char* code, const std::string& message);
  void refuse_unasked(const given_answer& answer);

  run_store store_;
  run_reader reader_;
  mode mode_;
  std::vector<given_answer> pending_;
  std::size_t pending_bytes_ = 0;
  std::uint64_t taken_ = 0;
  std::uint64_t blank_ = 0;
  std::uint64_t refused_ = 0;
  value_list refusals_;
};

/// The same for a list of objects.
/// @throws input_error, before any is taken, unless each has a `branch` and an `answer`.
[[nodiscard]] value_map take_answers(const run_store& store, const std::string& run, const value& answers);

}  // namespace mkfan
