#pragma once

#include "runtime/interpreter/requests.hpp"
#include "wire/proto/journal.pb.h"

/// Between an enum and the number that is stored for it, so that the order of its values is free.
/// Decoding an unknown number throws `malformed`.
namespace mkfan {

[[nodiscard]] pb::RequestId::Kind encode_enum(call_kind given);
[[nodiscard]] call_kind decode_enum(pb::RequestId::Kind stored);

/// Whatever is neither `ok` nor `refused` is `failed`, in both directions.
[[nodiscard]] pb::Call::Status encode_enum(call_status given);
[[nodiscard]] call_status decode_enum(pb::Call::Status stored);

[[nodiscard]] pb::ChunkedList::Role encode_enum(list_role given);
[[nodiscard]] list_role decode_enum(pb::ChunkedList::Role stored);

[[nodiscard]] pb::Rules::Overflow encode_enum(overflow_policy given);
[[nodiscard]] overflow_policy decode_enum(pb::Rules::Overflow stored);

[[nodiscard]] pb::PlanKind encode_enum(plan_kind given);
[[nodiscard]] plan_kind decode_enum(pb::PlanKind stored);

[[nodiscard]] pb::FoldSubject encode_enum(fold_subject given);
[[nodiscard]] fold_subject decode_enum(pb::FoldSubject stored);

[[nodiscard]] pb::RunStatus encode_enum(run_status given);
[[nodiscard]] run_status decode_enum(pb::RunStatus stored);

}  // namespace mkfan
