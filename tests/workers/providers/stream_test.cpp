#include "tests/workers/providers/helpers.hpp"

namespace mkfan {
namespace {

using testing::HasSubstr;

const std::string openai_stream = R"(: waiting

data: {"choices": [{"delta": {"role": "assistant", "reasoning_content": "hm"}}]}

data: {"choices": [{"delta": {"content": "ye"},
data:  "finish_reason": null}], "usage": {"prompt_tokens": 7, "completion_tokens": 1}}

data:{"choices": [{"delta": {"content": "s"}, "finish_reason": "stop"}]}
data: {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}

data: [DONE]

)";

const std::string anthropic_stream = R"(event: message_start
data: {"type": "message_start", "message": {"content": [], "usage": {"input_tokens": 7, "output_tokens": 1}}}

event: content_block_delta
data: {"type": "content_block_delta", "index": 0, "delta": {"type": "thinking_delta", "thinking": "hm"}}

event: content_block_start
data: {"type": "content_block_start", "index": 1, "content_block": {"type": "text", "text": "ye"}}

event: content_block_delta
data: {"type": "content_block_delta", "index": 1, "delta": {"type": "text_delta", "text": "s"}}

event: message_delta
data: {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 3}}

event: message_stop
data: {"type": "message_stop"}

)";

const std::string ollama_stream = R"({"message": {"content": "", "thinking": "hm"}, "done": false}
{"message": {"content": "ye"}, "done": false}
{"message": {"content": "s"}, "done": true, "done_reason": "stop", "prompt_eval_count": 7, "eval_count": 3}
)";

call_result streamed(const dialect& api, std::string body) {
  return result_of(api, {.status = 200, .body = std::move(body)});
}

std::string with_crlf(std::string_view text) {
  std::string changed;
  for (const char c : text) {
    changed += c == '\n' ? "\r\n" : std::string{c};
  }
  return changed;
}

void expect_whole_only_at_the_end(const dialect& api, const std::string& stream) {
  for (const std::string& body : {stream, with_crlf(stream)}) {
    const call_result result = streamed(api, body);
    EXPECT_EQ(result.status, call_status::ok) << result.text;
    EXPECT_EQ(result.text, "yes");
    EXPECT_EQ(result.reasoning, "hm");
    EXPECT_EQ(result.usage, (token_usage{7, 3}));
    EXPECT_FALSE(result.broken_off);
  }
  for (std::size_t kept = 0; kept < stream.size(); ++kept) {
    const call_result result = streamed(api, stream.substr(0, kept));
    if (result.status != call_status::ok) {
      EXPECT_EQ(result.status, call_status::transient) << kept;
      EXPECT_EQ(result.delivered, delivery::unknown) << kept;
    } else if (!result.broken_off) {
      EXPECT_EQ(result.text, "yes") << kept;
      EXPECT_GE(result.usage.output, 2) << kept;
    }
  }
}

TEST(Stream, OpenAi) {
  expect_whole_only_at_the_end(*openai_api(), openai_stream);
}

TEST(Stream, Anthropic) {
  expect_whole_only_at_the_end(*anthropic_api(), anthropic_stream);
}

TEST(Stream, Ollama) {
  expect_whole_only_at_the_end(*ollama_api(), ollama_stream);
}

TEST(Stream, MayBeOnePiece) {
  for (const char* body : {R"(data: {"choices": [{"message": {"content": "yes"}, "finish_reason": "stop"}]})",
                           R"({"choices": [{"delta": {"content": "yes"}, "finish_reason": "stop"}]})"}) {
    EXPECT_EQ(streamed(*openai_api(), body).text, "yes");
  }
}

TEST(Stream, WithAnUnreadablePieceIsNotWhole) {
  const call_result result = streamed(*openai_api(), "data: {\"choices\": [{\"del\n\n" + openai_stream);
  EXPECT_EQ(result.status, call_status::transient);
  EXPECT_THAT(result.text, HasSubstr("the stream broke off"));
}

TEST(Stream, ThatEndsInAnErrorMayHaveBeenBilled) {
  const call_result result = streamed(*openai_api(), R"(data: {"choices": [{"delta": {"content": "ye"}}]}

data: {"error": {"code": 429, "message": "slow down"}}

data: [DONE]
)");
  EXPECT_EQ(result.status, call_status::throttled);
  EXPECT_EQ(result.delivered, delivery::unknown);
  EXPECT_THAT(result.text, HasSubstr("slow down"));
}

}  // namespace
}  // namespace mkfan
