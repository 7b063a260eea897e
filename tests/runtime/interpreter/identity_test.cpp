#include "tests/runtime/interpreter/rig.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

constexpr std::string_view label_then_letter = R"(
  machine: row
  entry: label
  states:
    label:
      prompt: "{{text}}"
      parse: json
      output: found
      gates: [{when: it has a label, then: ok, to: write}, {when: otherwise, fail: true}]
    write: {prompt: "Letter on {{found.label}}", output: letter, gates: [{when: otherwise, then: ok, to: END}]}
)";

class Editions : public testing::Test, protected content_source {
protected:
  Editions() {
    job_.code.schemas.emplace(std::pair{"row", "label"}, json_schema{yaml("{required: [label]}")});
    job_.top.context = {{"text", std::string(30'000, 'x')}};
  }

  request after(const std::vector<stored_answer>& history) {
    task replayed{std::make_shared<const plan>(job_.top), 0, {}};
    for (const stored_answer& each : history) {
      replayed.give(each);
    }
    seen_.clear();
    return replayed.advance(*this,
                            [&](call_request asked, std::size_t) { seen_.push_back(std::move(asked)); });
  }

  /// As a worker would store the reply to the next request.
  void answer_next(std::vector<stored_answer>& history, std::string text) {
    const request_id id = std::get<call_request>(after(history)).id;
    history.push_back({call_result{.text = std::move(text)}, edition::current, id});
  }

  static stored_answer lenient(std::string text) {
    return {call_result{.text = std::move(text)}, edition::lenient};
  }

  value load(const std::string& hash) override { throw missing_chunk{hash}; }
  std::shared_ptr<const program> load_program(const std::string& /*hash*/) override {
    return std::make_shared<const program>(job_.code);
  }

  rig job_{label_then_letter};
  std::vector<call_request> seen_;
};

TEST_F(Editions, EachAnswerIsReadUnderItsOwnEditionAndNewWorkUnderTheCurrent) {
  std::vector history{lenient(R"(Here: {"label": "first"})"), lenient(R"({"label": "repaired"})"),
                      lenient("Not 2, but 1")};
  EXPECT_THAT(std::get<model_request>(std::get<call_request>(after(history)).what).user.text(),
              HasSubstr("repaired"));
  EXPECT_LT(std::get<model_request>(seen_.at(0).what).user.text().size(), 30'000);

  answer_next(history, "");
  answer_next(history, "Dear you");
  EXPECT_EQ(std::get<outcome>(after(history)).result, "Dear you");
  EXPECT_EQ(seen_.size(), history.size());
}

TEST_F(Editions, ARepairThatIsStillToBuyGetsTheWholeInput) {
  const request next = after({lenient("no JSON")});
  EXPECT_GT(std::get<model_request>(std::get<call_request>(next).what).user.text().size(), 30'000);
}

TEST_F(Editions, AnAnswerToAnotherRequestIsRefusedByName) {
  std::vector<stored_answer> history;
  answer_next(history, R"({"label": "a"})");
  answer_next(history, "1");
  const auto refusal = [&]() -> std::string {
    try {
      after(history);
    } catch (const history_mismatch& mismatch) {
      return std::to_string(mismatch.fitting) + " " + mismatch.what();
    }
    return "";
  };
  EXPECT_EQ(refusal(), "");
  std::get<call_result>(history[0].content).text = R"({"label": "b"})";
  EXPECT_EQ(refusal(), "1 the judge of state 'label' was asked something else than it is now");
  std::get<call_result>(history[0].content).text = "no JSON";
  EXPECT_EQ(
      refusal(),
      "1 the journal has an answer to the judge of state 'label' in place of the prompt of state 'label'");
}

TEST(Identity, CoversTheFencesAndTheVariantButNoNonce) {
  const auto hash = [](bool fenced, const char* variant, const char* sent) {
    model_request asked{.call = {.user = sent}, .variant = variant};
    fenced ? asked.user.append_fenced("row") : asked.user.append("row");
    return identify({asked}).hash;
  };
  EXPECT_EQ(hash(true, "", "<data-1>"), hash(true, "", "<data-2>"));
  EXPECT_NE(hash(true, "", ""), hash(false, "", ""));
  EXPECT_NE(hash(true, "#1", ""), hash(true, "#2", ""));
}

}  // namespace
}  // namespace mkfan
