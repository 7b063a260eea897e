#pragma once

#include "runtime/interpreter/requests.hpp"
#include "wire/proto/journal.pb.h"

/// Each decoder throws `malformed`.
namespace mkfan {

[[nodiscard]] pb::AgreementTerms encode_terms(const agreement_terms& terms);
[[nodiscard]] agreement_terms decode_terms(const pb::AgreementTerms& message);

[[nodiscard]] pb::AgreementStage encode_stage(const agreement_stage& stage);
[[nodiscard]] agreement_stage decode_stage(const pb::AgreementStage& message);

[[nodiscard]] pb::Decision encode_decision(row_decision made, const std::string& model);

}  // namespace mkfan
