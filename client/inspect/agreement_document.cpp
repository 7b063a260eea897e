#include "client/inspect/agreement_document.hpp"

#include <algorithm>

#include "runtime/interpreter/agreement.hpp"

namespace mkfan {

value agreement_document(run_reader& reader) {
  if (!reader.head().options().rules().has_agreement()) {
    return {};
  }
  const pb::AgreementTerms terms = reader.head().options().rules().agreement();
  const std::optional<group_view> fan_out = reader.top_fan_out(terms.state());
  const pb::Group& header = fan_out ? fan_out->header() : pb::Group::default_instance();
  const agreement_stage stage =
      fan_out ? reader.content().load_plan(header.plan())->agreement : agreement_stage{};
  return value_map{
      {"state", terms.state()},
      {"target", terms.target()},
      {"sampled", stage.sampled.size()},
      {"accepted", header.tally().accepted()},
      {"escalated", stage.pass == agreement_pass::none ? header.width() : header.tally().escalated()},
      {"classes", stage.classes.entries()}};
}

value settled_agreement(run_reader& reader) {
  const pb::Rules& rules = reader.head().options().rules();
  const bool is_settled = rules.has_agreement() && reader.top_fan_out(rules.agreement().state());
  return is_settled ? agreement_document(reader) : value{};
}

std::string_view basis_of(const pb::Decision& made) {
  if (made.basis() == pb::Decision::ACCEPTED) {
    return "accepted";
  }
  return made.basis() == pb::Decision::SAMPLED ? "sampled" : "escalated";
}

std::vector<task_record> trials_of(run_reader& reader, const task_record& row) {
  const plan& shared = *row.shared;
  std::vector<task_record> trials;
  if (shared.kind != plan_kind::fan_out || shared.agreement.pass != agreement_pass::deciding) {
    return trials;
  }
  const auto add = [&](const char* label, std::uint64_t index) {
    group_view trial = reader.locate(indexed_name(shared.state + label, index)).first;
    trials.push_back(reader.task(trial, index));
  };
  add(cheap_label, row.index);
  const std::vector<std::uint64_t>& sampled = shared.agreement.sampled;
  if (const auto place = std::ranges::find(sampled, row.index); place != sampled.end()) {
    add(sample_label, static_cast<std::uint64_t>(place - sampled.begin()));
  }
  return trials;
}

}  // namespace mkfan
