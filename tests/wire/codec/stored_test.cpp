#include <gtest/gtest.h>

#include "wire/codec/enums.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

template <class Enum>
void expect_stored_from_zero(std::initializer_list<Enum> in_stored_order) {
  int number = 0;
  for (const Enum each : in_stored_order) {
    EXPECT_EQ(encode_enum(each), number++);
    EXPECT_EQ(decode_enum(encode_enum(each)), each);
  }
}

TEST(StoredEnums, KeepTheirNumbers) {
  expect_stored_from_zero(
      {call_kind::produce, call_kind::judge, call_kind::tool, call_kind::hook, call_kind::person});
  expect_stored_from_zero({call_status::ok, call_status::refused, call_status::failed});
  expect_stored_from_zero({list_role::plain, list_role::results, list_role::branch_texts});
  expect_stored_from_zero({overflow_policy::fold, overflow_policy::clip, overflow_policy::halt});
  expect_stored_from_zero({plan_kind::top, plan_kind::call, plan_kind::fan_out, plan_kind::fold});
  expect_stored_from_zero({run_status::done, run_status::halt, run_status::suspended});
}

TEST(StoredEnums, AnUnknownNumberIsMalformedButForACallWhichThenFailed) {
  EXPECT_THROW((void)decode_enum(static_cast<pb::PlanKind>(9)), malformed);
  EXPECT_THROW((void)decode_enum(static_cast<pb::RunStatus>(9)), malformed);
  EXPECT_EQ(decode_enum(static_cast<pb::Call::Status>(9)), call_status::failed);
}

TEST(StoredOutcome, KeepsAHintAsTextOrAsACodeWithFacts) {
  for (const advice& hint : {advice{}, advice{"shorten the row"}, advise("fold-stalled", {{"chars", 80}})}) {
    EXPECT_EQ(decode_outcome(encode_outcome(failure("x", hint))).hint, hint);
  }
}

TEST(StoredOutcome, KeepsTheKindOfItsErrorWhateverTheText) {
  EXPECT_EQ(decode_outcome(encode_outcome(failure("refusal"))).reported_as, error_kind::state);
  EXPECT_EQ(decode_outcome(encode_outcome(failure("x", {}, error_kind::named))).reported_as,
            error_kind::named);
}

TEST(StoredOutcome, ThatStatesNoKindIsReadByItsErrorsName) {
  pb::Outcome stored;
  stored.set_error("provider-error: HTTP 400");
  EXPECT_EQ(decode_outcome(stored).reported_as, error_kind::named);
  stored.set_error("tool: refusal");
  EXPECT_EQ(decode_outcome(stored).reported_as, error_kind::state);
}

}  // namespace
}  // namespace mkfan
