#include "wire/codec/enums.hpp"

#include "wire/codec/values.hpp"

namespace mkfan {

pb::RequestId::Kind encode_enum(call_kind given) {
  switch (given) {
    case call_kind::produce:
      return pb::RequestId::PRODUCE;
    case call_kind::judge:
      return pb::RequestId::JUDGE;
    case call_kind::tool:
      return pb::RequestId::TOOL;
    case call_kind::person:
      return pb::RequestId::PERSON;
    case call_kind::hook:
      break;
  }
  return pb::RequestId::HOOK;
}

call_kind decode_enum(pb::RequestId::Kind stored) {
  switch (stored) {
    case pb::RequestId::PRODUCE:
      return call_kind::produce;
    case pb::RequestId::JUDGE:
      return call_kind::judge;
    case pb::RequestId::TOOL:
      return call_kind::tool;
    case pb::RequestId::HOOK:
      return call_kind::hook;
    case pb::RequestId::PERSON:
      return call_kind::person;
    default:
      throw malformed{"a call's kind is unknown"};
  }
}

pb::Call::Status encode_enum(call_status given) {
  switch (given) {
    case call_status::ok:
      return pb::Call::OK;
    case call_status::refused:
      return pb::Call::REFUSED;
    default:
      return pb::Call::FAILED;
  }
}

call_status decode_enum(pb::Call::Status stored) {
  switch (stored) {
    case pb::Call::OK:
      return call_status::ok;
    case pb::Call::REFUSED:
      return call_status::refused;
    default:
      return call_status::failed;
  }
}

pb::ChunkedList::Role encode_enum(list_role given) {
  switch (given) {
    case list_role::plain:
      return pb::ChunkedList::PLAIN;
    case list_role::results:
      return pb::ChunkedList::RESULTS;
    case list_role::branch_texts:
      break;
  }
  return pb::ChunkedList::BRANCH_TEXTS;
}

list_role decode_enum(pb::ChunkedList::Role stored) {
  switch (stored) {
    case pb::ChunkedList::PLAIN:
      return list_role::plain;
    case pb::ChunkedList::RESULTS:
      return list_role::results;
    case pb::ChunkedList::BRANCH_TEXTS:
      return list_role::branch_texts;
    default:
      throw malformed{"a list's role is unknown"};
  }
}

pb::Rules::Overflow encode_enum(overflow_policy given) {
  switch (given) {
    case overflow_policy::fold:
      return pb::Rules::FOLD;
    case overflow_policy::clip:
      return pb::Rules::CLIP;
    case overflow_policy::halt:
      break;
  }
  return pb::Rules::HALT;
}

overflow_policy decode_enum(pb::Rules::Overflow stored) {
  switch (stored) {
    case pb::Rules::FOLD:
      return overflow_policy::fold;
    case pb::Rules::CLIP:
      return overflow_policy::clip;
    case pb::Rules::HALT:
      return overflow_policy::halt;
    default:
      throw malformed{"the policy for overflow is unknown"};
  }
}

pb::PlanKind encode_enum(plan_kind given) {
  switch (given) {
    case plan_kind::top:
      return pb::TOP;
    case plan_kind::call:
      return pb::CALL;
    case plan_kind::fan_out:
      return pb::FAN_OUT;
    case plan_kind::fold:
      break;
  }
  return pb::FOLD;
}

plan_kind decode_enum(pb::PlanKind stored) {
  switch (stored) {
    case pb::TOP:
      return plan_kind::top;
    case pb::CALL:
      return plan_kind::call;
    case pb::FAN_OUT:
      return plan_kind::fan_out;
    case pb::FOLD:
      return plan_kind::fold;
    default:
      throw malformed{"a plan's kind is unknown"};
  }
}

pb::FoldSubject encode_enum(fold_subject given) {
  switch (given) {
    case fold_subject::row_list:
      return pb::ROW_LIST;
    case fold_subject::row_text:
      return pb::ROW_TEXT;
    case fold_subject::results:
      break;
  }
  return pb::RESULTS;
}

fold_subject decode_enum(pb::FoldSubject stored) {
  switch (stored) {
    case pb::RESULTS:
      return fold_subject::results;
    case pb::ROW_LIST:
      return fold_subject::row_list;
    case pb::ROW_TEXT:
      return fold_subject::row_text;
    default:
      throw malformed{"a fold's subject is unknown"};
  }
}

pb::RunStatus encode_enum(run_status given) {
  switch (given) {
    case run_status::done:
      return pb::DONE;
    case run_status::halt:
      return pb::HALT;
    case run_status::suspended:
      break;
  }
  return pb::SUSPENDED;
}

run_status decode_enum(pb::RunStatus stored) {
  switch (stored) {
    case pb::DONE:
      return run_status::done;
    case pb::HALT:
      return run_status::halt;
    case pb::SUSPENDED:
      return run_status::suspended;
    default:
      throw malformed{"a task's status is unknown"};
  }
}

}  // namespace mkfan
