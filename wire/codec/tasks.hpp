#pragma once

#include "runtime/interpreter/requests.hpp"
#include "wire/codec/content.hpp"
#include "wire/proto/journal.pb.h"

/// Between the interpreter's types and their messages. Decoding throws `malformed`.
namespace mkfan {

[[nodiscard]] program decode_program(const pb::Program& message);

[[nodiscard]] pb::Rules encode_rules(const run_rules& rules);
[[nodiscard]] guard_set decode_guards(const pb::Rules& message);
[[nodiscard]] run_rules decode_rules(const pb::Rules& message);

/// Large values of the context become blobs of their own, so that plans which share one store it once.
[[nodiscard]] pb::Plan encode_plan(const plan& shared, blob_set& blobs);
[[nodiscard]] plan decode_plan(const pb::Plan& message, content_reader& content);

[[nodiscard]] pb::Amendment encode_amendment(const amendment& change);
[[nodiscard]] std::vector<amendment> decode_amendments(const pb::History& history);

/// The fields of a group that its parent decides; the supervisor adds the rest.
[[nodiscard]] pb::Group encode_opening(const group_request& opening, blob_set& blobs);

/// @pre The status is `ok`, `refused` or `failed`: the others are never a call's last word.
void encode_call(call_result result, pb::Call& message);
[[nodiscard]] call_result decode_call(const pb::Call& message);
void encode_request_id(const request_id& id, pb::RequestId& message);
[[nodiscard]] edition decode_edition(std::uint32_t stored);
[[nodiscard]] stored_answer decode_answer(const pb::Answer& message);

[[nodiscard]] pb::Outcome encode_outcome(const outcome& ended);
[[nodiscard]] outcome decode_outcome(const pb::Outcome& message);

}  // namespace mkfan
