#include "client/review/answer_taker.hpp"

#include <algorithm>
#include <thread>

#include "base/diagnostic.hpp"
#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "client/inspect/summary.hpp"
#include "client/store/run_status.hpp"
#include "client/tables/output_table.hpp"
#include "wire/journal/content_writer.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t answers_at_once = 16'384;
constexpr std::size_t bytes_at_once = 8U << 20;
/// A control request must fit one message.
constexpr int lots_per_request = 32;
constexpr std::size_t refusals_listed = 1000;
/// A request is lost when its run ends first.
constexpr duration repeat_interval = 2s;
constexpr duration patience = 60s;

bool has_been_answered(const pb::Started& past) {
  return std::ranges::any_of(past.history().answers(), [](const pb::Answer& each) {
    return each.call().request().kind() == pb::RequestId::PERSON;
  });
}

void give(pb::ParkedTask& task, const std::string& text) {
  pb::Call& spare = *task.mutable_past()->add_spares() = task.asked();
  spare.set_text(text);
  spare.set_started_ms(to_ms(clock_now()));
  task.clear_asked();
  task.clear_question();
}

}  // namespace

given_answer read_answer(const value& fields) {
  const auto text_of = [&](std::string_view key) {
    return std::string{trim(cell_text(fields[key], no_chunks()))};
  };
  return {text_of("branch"), text_of("question_id"), text_of("answer")};
}

void answer_taker::add(given_answer answer) {
  if (answer.text.empty()) {
    ++blank_;
    if (mode_ == mode::take_all) {
      refuse(answer, "empty-answer", "the answer is empty");
    }
    return;
  }
  pending_bytes_ += answer.text.size();
  pending_.push_back(std::move(answer));
  if (pending_.size() == answers_at_once || pending_bytes_ >= bytes_at_once) {
    flush();
  }
}

value_map answer_taker::finish() {
  flush();
  const bool goes_on = refresh_live(store_, reader_) && !reader_.head().has_stop();
  return {{"run", reader_.id()},
          {"status", standing_of(reader_, goes_on).name()},
          {"taken", taken_},
          {"blank", blank_},
          {"refused", refused_},
          {"waiting", asking_tasks{reader_}.count()},
          {"refusals", std::move(refusals_)}};
}

void answer_taker::flush() {
  pending_bytes_ = 0;
  while (!pending_.empty()) {
    static_cast<void>(refresh_live(store_, reader_));
    commit(answer_lots(std::exchange(pending_, {})));
  }
}

std::vector<answer_taker::answered_lot> answer_taker::answer_lots(std::vector<given_answer> answers) {
  asking_tasks asking{reader_};
  std::set<task_key> tasks;
  std::multimap<task_key, given_answer> by_task;
  for (given_answer& answer : answers) {
    if (const std::optional<task_key> task = asking.find(answer.branch)) {
      tasks.insert(*task);
      by_task.emplace(*task, std::move(answer));
    } else {
      refuse_unasked(answer);
    }
  }
  std::vector<answered_lot> lots;
  content_writer content{store_.ports().blobs, reader_.id()};
  asking.for_lots_with(tasks, [&](const pb::Lot& lot, pb::LotContent before) {
    answered_lot made;
    pb::LotContent ready;
    pb::LotContent rest;
    for (pb::ParkedTask& task : *before.mutable_tasks()) {
      for (auto [next, end] = by_task.equal_range(key_of(task)); next != end; ++next) {
        if (fits(next->second, task, asking)) {
          give(task, next->second.text);
          made.answers.push_back(std::move(next->second));
        }
      }
      *(task.has_question() ? rest : ready).add_tasks() = std::move(task);
    }
    if (mode_ == mode::count || made.answers.empty()) {
      taken_ += made.answers.size();
      return;
    }
    made.change.add_replaced(lot.id());
    (*made.change.add_lots() = make_lot(ready, content.blobs())).set_is_ready(true);
    if (!rest.tasks().empty()) {
      *made.change.add_lots() = make_lot(rest, content.blobs());
    }
    content.flush();
    lots.push_back(std::move(made));
  });
  return lots;
}

bool answer_taker::fits(const given_answer& answer, const pb::ParkedTask& task, asking_tasks& asking) {
  if (!task.has_question()) {
    refuse(answer, "repeated", "it is answered more than once here, and the first answer stands");
  } else if (answer.question_id.empty() && has_been_answered(task.past())) {
    refuse(answer, "stale",
           "it has been answered before, and an answer to its next question needs the question_id");
  } else if (!answer.question_id.empty() && ascii_lower(answer.question_id) != asking.row_of(task).asked.id) {
    refuse(answer, "stale", "it now waits with another question than this one");
  } else {
    return true;
  }
  return false;
}

void answer_taker::commit(std::vector<answered_lot> lots) {
  if (lots.empty()) {
    return;
  }
  const position before = reader_.run().last;
  await_replacement(lots);
  std::set<std::pair<std::uint64_t, std::string>> stored;
  store_.ports().journals->read(reader_.id(), before + 1, reader_.run().last,
                                [&](position at, std::string_view bytes) {
                                  const pb::Entry entry = decode_entry(reader_.id(), at, bytes);
                                  for (const pb::Record& record : entry.records()) {
                                    if (const pb::Parked& change = record.parked();
                                        !change.replaced().empty() && !change.lots().empty()) {
                                      stored.emplace(change.replaced(0), change.lots(0).hash());
                                    }
                                  }
                                });
  for (answered_lot& each : lots) {
    if (stored.contains({each.change.replaced(0), each.change.lots(0).hash()})) {
      taken_ += each.answers.size();
    } else {
      std::ranges::move(each.answers, std::back_inserter(pending_));
    }
  }
}

void answer_taker::await_replacement(const std::vector<answered_lot>& lots) {
  const auto is_due = [&](const answered_lot& each) {
    return reader_.state().batching().lots().contains(each.change.replaced(0));
  };
  const instant deadline = clock_now() + patience;
  for (instant next_request{0}; std::ranges::any_of(lots, is_due);) {
    if (clock_now() >= deadline) {
      throw store_error{"no node has stored the answers to run '" + reader_.id() +
                        "' yet; once a worker is up, give them again to see which it has"};
    }
    if (clock_now() < next_request) {
      std::this_thread::sleep_for(50ms);
    } else {
      std::vector<pb::Control> requests;
      for (const answered_lot& each : lots) {
        if (requests.empty() || requests.back().answers_size() == lots_per_request) {
          requests.emplace_back();
        }
        *requests.back().add_answers() = each.change;
      }
      for (const pb::Control& request : requests) {
        store_.steer(reader_.id(), request);
      }
      next_request = clock_now() + repeat_interval;
    }
    static_cast<void>(refresh_live(store_, reader_));
  }
}

void answer_taker::refuse(const given_answer& answer, const char* code, const std::string& message) {
  if (++refused_ <= refusals_listed) {
    refusals_.emplace_back(value_map{{"branch", answer.branch}, {"code", code}, {"message", message}});
  }
}

void answer_taker::refuse_unasked(const given_answer& answer) {
  if (refused_ >= refusals_listed || mode_ == mode::count) {  // Finding out why takes time.
    ++refused_;
    return;
  }
  if (answer.branch.empty()) {
    refuse(answer, "unknown-branch", "an answer has no branch beside it");
    return;
  }
  try {
    auto [group, index] = reader_.locate(answer.branch);
    const pb::Started past = reader_.task(group, index).past;
    const bool has_spare = std::ranges::any_of(
        past.spares(), [](const pb::Call& each) { return each.request().kind() == pb::RequestId::PERSON; });
    has_spare || has_been_answered(past) ? refuse(answer, "repeated", "it has its answer already")
                                         : refuse(answer, "not-waiting", "it is asking no question");
  } catch (const input_error&) {
    refuse(answer, "unknown-branch", "the run has no such branch");
  }
}

value_map take_answers(const run_store& store, const std::string& run, const value& answers) {
  const auto is_answer = [](const value& each) {
    return each["branch"].if_string() != nullptr && each.entries().contains("answer");
  };
  if (answers.if_list() == nullptr || !std::ranges::all_of(answers.items(), is_answer)) {
    throw input_error{{.code = "bad-answers",
                       .message = "'answers' is not a list of objects that each have a branch and an answer",
                       .remedy = R"(give [{"branch": "map/17", "question_id": "…", "answer": "yes"}])"}};
  }
  answer_taker taker{store, run, answer_taker::mode::take_all};
  for (const value& each : answers.items()) {
    taker.add(read_answer(each));
  }
  return taker.finish();
}

}  // namespace mkfan
