#include "wire/codec/agreement.hpp"

#include <algorithm>
#include <array>

#include "wire/codec/values.hpp"

namespace mkfan {
namespace {

/// Each at its stored number.
constexpr std::array stored_passes{agreement_pass::none, agreement_pass::cheap, agreement_pass::sample,
                                   agreement_pass::deciding};

}  // namespace

pb::AgreementTerms encode_terms(const agreement_terms& terms) {
  pb::AgreementTerms message;
  message.set_state(terms.state);
  message.set_target(terms.target);
  message.set_cheap_tier(std::string{terms.cheap ? to_string(*terms.cheap) : ""});
  message.set_field(terms.field);
  message.set_votes(static_cast<std::uint32_t>(terms.votes));
  message.set_seed(terms.seed);
  return message;
}

agreement_terms decode_terms(const pb::AgreementTerms& message) {
  const bool is_share = message.target() > 0 && message.target() < 1;
  if (!is_share || message.votes() == 0) {
    throw malformed{"an agreement's terms are out of range"};
  }
  return {message.state(), message.target(), parse_tier(message.cheap_tier()),
          message.field(), message.votes(),  message.seed()};
}

pb::AgreementStage encode_stage(const agreement_stage& stage) {
  pb::AgreementStage message;
  message.set_pass(static_cast<pb::AgreementStage::Pass>(std::ranges::find(stored_passes, stage.pass) -
                                                         stored_passes.begin()));
  message.set_rows(encode_value(stage.rows));
  message.set_cheap_answers(encode_value(stage.cheap_answers));
  message.set_sample_answers(encode_value(stage.sample_answers));
  message.mutable_sampled()->Assign(stage.sampled.begin(), stage.sampled.end());
  message.set_cutoff_confidence(stage.cutoff.confidence);
  message.set_cutoff_lot(stage.cutoff.lot);
  message.set_classes(encode_value(stage.classes));
  return message;
}

agreement_stage decode_stage(const pb::AgreementStage& message) {
  if (!pb::AgreementStage::Pass_IsValid(message.pass())) {
    throw malformed{"an agreement's pass is unknown"};
  }
  return {.pass = stored_passes.at(message.pass()),
          .rows = decode_value(message.rows()),
          .cheap_answers = decode_value(message.cheap_answers()),
          .sample_answers = decode_value(message.sample_answers()),
          .sampled = {message.sampled().begin(), message.sampled().end()},
          .cutoff = {message.cutoff_confidence(), message.cutoff_lot()},
          .classes = decode_value(message.classes())};
}

pb::Decision encode_decision(row_decision made, const std::string& model) {
  pb::Decision message;
  message.set_basis(made.by == row_decision::basis::accepted  ? pb::Decision::ACCEPTED
                    : made.by == row_decision::basis::sampled ? pb::Decision::SAMPLED
                                                              : pb::Decision::ESCALATED);
  message.set_tier(std::string{to_string(made.tier)});
  message.set_model(model);
  return message;
}

}  // namespace mkfan
