#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "tests/support/values.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

class set_reader final : public content_reader {
public:
  blob_set blobs;

private:
  content_ref find(const std::string& hash) override { return make_content(blobs.at(hash)); }
};

RC_GTEST_PROP(Codec, AValueKeepsItsKindsAndTheOrderOfItsKeys, (const value& content)) {
  const value back = decode_value(encode_value(content));
  RC_ASSERT(back == content);
  RC_ASSERT(to_json(back) == to_json(content));
}

RC_GTEST_PROP(Codec, AListOfAnyLengthReadsBackFromItsChunks, (const value& item)) {
  const value list = value_list(*rc::gen::element<std::size_t>(0, 1, chunk_items, chunk_items + 1), item);
  set_reader stored;
  const value chunked = decode_chunks(encode_chunks(list, stored.blobs));
  RC_ASSERT(list_size(chunked) == list_size(list));
  RC_ASSERT(materialize(decode_value(encode_value(chunked)), stored) == list);
}

TEST(Codec, AChunkOfNullsHoldsNoItemsAndReadsAsNulls) {
  const chunk nulls = decode_chunk(3, {});
  EXPECT_TRUE(nulls.resident.is_null());
  const value list{chunked_list{{nulls, nulls}, list_role::plain}};
  set_reader stored;
  EXPECT_EQ(materialize(decode_value(encode_value(list)), stored), value{value_list(6)});
  EXPECT_EQ(materialize(decode_chunks(encode_chunks(list, stored.blobs)), stored), value{value_list(6)});
}

RC_GTEST_PROP(Codec, APlanCarriesItsContextAndItsTaint, (const value& content, bool flow_tainted)) {
  const plan sent{.kind = plan_kind::fan_out,
                  .rules = {.program = "code", .top_budget = 7, .halt_on_truncate = true},
                  .context = {{"small", content}, {"large", std::string(2 * inline_bytes, 'x')}},
                  .tainted = {"small", "item"},
                  .flow_tainted = flow_tainted,
                  .cost_budget = 0};
  set_reader stored;
  const plan got = decode_plan(encode_plan(sent, stored.blobs), stored);
  RC_ASSERT(stored.blobs.size() >= 1U);
  RC_ASSERT(value{got.context} == value{sent.context});
  RC_ASSERT(got.rules == sent.rules && got.tainted == sent.tainted && got.flow_tainted == flow_tainted);
  RC_ASSERT(got.cost_budget == sent.cost_budget);
}

RC_GTEST_PROP(Codec, AnOutcomeReadsBack, (const value& result, const value& trace)) {
  const outcome got = decode_outcome(encode_outcome({.status = run_status::suspended,
                                                     .error = "escalated",
                                                     .result = result,
                                                     .usage = {3, 4},
                                                     .trace = trace,
                                                     .waiting_for = question{std::nullopt, "human.reply"}}));
  RC_ASSERT(got.status == run_status::suspended && got.error == "escalated" && got.usage.total() == 7);
  RC_ASSERT(got.result == result && got.trace == trace);
  RC_ASSERT(got.waiting_for && !got.waiting_for->ask && got.waiting_for->reply_to == "human.reply");
}

TEST(Envelope, OfAnotherVersionIsRefusedByName) {
  pb::Envelope message;
  message.set_version(wire_version + 1);
  message.set_sender("newer-node");
  EXPECT_THAT(open_envelope(message.SerializeAsString()).error(), HasSubstr("newer-node"));
  EXPECT_THAT(open_envelope("\xff\xff").error(), HasSubstr("malformed"));
  EXPECT_TRUE(open_envelope(seal_envelope(message, "this-node")).has_value());
}

}  // namespace
}  // namespace mkfan
