#include "runtime/interpreter/agreement.hpp"

#include "base/text.hpp"
#include "runtime/interpreter/trial_answer.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_classes = 1000;
constexpr std::size_t class_chars = 100;

/// `{"intent": "refund"}` is of the class `refund`.
std::string class_of(const value& part) {
  if (part.entries().size() == 1) {
    return class_of(part.entries().begin()->second);
  }
  return std::string{
      first_code_points(part.if_string() != nullptr ? part.text() : to_json(part), class_chars)};
}

bool take_trial(const std::string& label, value& results, answer_queue& answers) {
  if (const group_result* trial = results.is_null() ? answers.peek_group(label) : nullptr) {
    results = trial->results;
    answers.pop();
  }
  return !results.is_null();
}

}  // namespace

bool agreement_run::take_trials(const state_site& site, answer_queue& answers) {
  return take_trial(site.state.name + cheap_label, cheap_answers_, answers) &&
         (site.rules.dry_run || take_trial(site.state.name + sample_label, sample_answers_, answers));
}

group_request agreement_run::next_group(const state_site& site, group_request fan_out) {
  const agreement_terms& terms = site.rules.agreement.value();
  agreement_stage& stage = fan_out.shared.agreement;
  if (cheap_answers_.is_null()) {
    stage.pass = agreement_pass::cheap;
    return {std::move(fan_out.shared), fan_out.label + cheap_label, fan_out.width, fan_out.items};
  }
  if (site.rules.dry_run) {  // Stand-ins cannot be compared, so every row is escalated.
    stage.pass = agreement_pass::deciding;
    return fan_out;
  }
  if (sampled_.empty()) {
    sampled_ = sample_rows(fan_out.width, terms.target, terms.seed);
  }
  if (sample_answers_.is_null()) {
    stage = {.pass = agreement_pass::sample,
             .rows = fan_out.items,
             .cheap_answers = terms.cheap ? value{} : cheap_answers_};
    return {std::move(fan_out.shared), fan_out.label + sample_label, sampled_.size(),
            value_list{sampled_.begin(), sampled_.end()}};
  }
  compare_sample(terms, site.chunks);
  stage = {.pass = agreement_pass::deciding,
           .cheap_answers = cheap_answers_,
           .sample_answers = sample_answers_,
           .sampled = sampled_,
           .cutoff = acceptance_cutoff(fan_out.width, terms.target, disagreements_),
           .classes = classes()};
  return fan_out;
}

void agreement_run::compare_sample(const agreement_terms& terms, chunk_source& chunks) {
  list_reader cheap_answers{cheap_answers_, chunks};
  list_reader sample_answers{sample_answers_, chunks};
  for (; compared_ < sampled_.size(); ++compared_) {
    const std::uint64_t row = sampled_[compared_];
    const trial_answer cheap = read_trial_answer(cheap_answers.at(row));
    const trial_answer dear = read_trial_answer(sample_answers.at(compared_));
    const value wanted = dear.reply ? compared_part(dear.reply->result, terms.field) : value{};
    const bool agrees = cheap.reply && compared_part(cheap.reply->result, terms.field) == wanted;
    if (cheap.reply && !agrees) {  // A row with no cheap answer is never accepted, so it cannot be wrong.
      disagreements_.push_back(rank_of_row(cheap.confidence, row, terms.seed));
    }
    const std::string label = wanted.is_null() ? "(no answer)" : class_of(wanted);
    class_count& count =
        classes_[classes_.size() < most_classes || classes_.contains(label) ? label : "(other)"];
    ++count.sampled;
    count.agreed += agrees ? 1 : 0;
  }
}

value agreement_run::classes() const {
  value_map by_label;
  for (const auto& [label, count] : classes_) {
    by_label.set(label, value_map{{"sampled", count.sampled}, {"agreed", count.agreed}});
  }
  return by_label;
}

}  // namespace mkfan
