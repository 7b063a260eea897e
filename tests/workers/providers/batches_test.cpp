#include <fmt/chrono.h>

#include <deque>

#include "tests/support/http_server.hpp"
#include "tests/workers/providers/helpers.hpp"
#include "workers/batch_api.hpp"

namespace mkfan {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::UnorderedElementsAre;

const std::string token = "0123456789abcdef";
constexpr std::int64_t hour = 3600;

std::int64_t now() {
  return std::time(nullptr);
}

std::string id_of(int line) {
  return fmt::format(R"("custom_id": "{}-{}")", token, line);
}

template <class T>
int kind_of(const batch_outcome<T>& outcome) {
  return outcome ? -1 : outcome.error().kind;
}

class batches_test : public testing::Test {
protected:
  explicit batches_test(provider_protocol protocol) {
    provider.protocol = protocol;
    provider.batch.is_offered = true;
    backend = make_model_backend(provider, std::string{test_key}, [this] { return renewed; });
  }

  /// A request takes the first answer that is left for it, and the last one stays.
  void on(const std::string& request, httplib::Server::Handler answer) {
    const std::lock_guard lock{mutex_};
    answers_[request].push_back(std::move(answer));
  }
  void on(const std::string& request, const std::string& body, int status = 200) {
    on(request, [=](const auto&, auto& response) {
      response.status = status;
      response.body = body;
    });
  }

  [[nodiscard]] std::vector<std::string> asked(const std::string& method) const {
    std::vector<std::string> paths;
    for (const httplib::Request& request : server.requests()) {
      if (request.method == method) {
        paths.push_back(request.target);
      }
    }
    return paths;
  }

  [[nodiscard]] batch_api& api() const { return *backend->batches(); }

  batch_outcome<std::string> create(const model_call& call = produce_call) {
    const auto draft = api().draft(token);
    draft->add(call);
    draft->add(call);
    return draft->upload().and_then([&] { return draft->create(); });
  }

  batch_outcome<std::optional<std::string>> find(std::vector<std::string> others = {}) {
    return api().find(
        {.token = token, .lines = 2, .not_before_ms = now() * 1000, .others = std::move(others)});
  }

  static std::string text_of(batch_results& results, std::uint64_t line) {
    const std::optional<call_result> result = results.read(line, produce_call);
    return result ? result->text : "untried";
  }

  static call_result result_at(batch_results& results, std::uint64_t line) {
    return results.read(line, produce_call).value_or(call_result{.status = call_status::refused});
  }

private:
  void answer(const httplib::Request& request, httplib::Response& response) {
    const std::lock_guard lock{mutex_};
    auto& left = answers_[request.method + " " + request.path];
    if (left.empty()) {
      response.status = 404;
      response.body = R"({"error": {"message": "not found"}})";
      return;
    }
    left.front()(request, response);
    if (left.size() > 1) {
      left.pop_front();
    }
  }

  std::mutex mutex_;
  std::map<std::string, std::deque<httplib::Server::Handler>> answers_;

protected:
  http_server server{[this](const auto& request, auto& response) { answer(request, response); }};
  provider_config provider = provider_at(server.url());
  std::optional<api_key> renewed;
  std::shared_ptr<model_backend> backend;
};

class OpenaiBatches : public batches_test {
protected:
  OpenaiBatches() : batches_test{provider_protocol::openai} { on("POST /files", R"({"id": "in"})"); }

  static std::string answered(int line, const std::string& text) {
    return "{" + id_of(line) + R"(, "response": {"status_code": 200, "body": {"choices": [{"message": )" +
           R"({"content": ")" + text + R"("}}], "usage": {"prompt_tokens": 7}}}})" + "\n";
  }
  static std::string failed(int line, int status, const std::string& error) {
    return fmt::format(R"({{{}, "response": {{"status_code": {}, "body": {{"error": {}}}}}}})"
                       "\n",
                       id_of(line), status, error);
  }
  void end_with(int completed,
                const std::string& files = R"("output_file_id": "out", "error_file_id": "err")") {
    on("GET /batches/b",
       fmt::format(
           R"({{"status": "completed", "input_file_id": "in", "request_counts": {{"completed": {}}}, {}}})",
           completed, files));
  }
  [[nodiscard]] std::vector<value> uploaded() const {
    std::vector<value> lines;
    const std::vector<httplib::Request> requests = server.requests();
    const auto upload = std::find_if(requests.rbegin(), requests.rend(), [](const httplib::Request& request) {
      return request.has_file("file");
    });
    std::istringstream text{upload->get_file_value("file").content};
    for (std::string line; std::getline(text, line);) {
      lines.push_back(json(line));
    }
    return lines;
  }
};

TEST(Batches, AreOnlyWhereTheyAreOffered) {
  EXPECT_EQ(make_model_backend(provider_at("https://models.test"), "")->batches(), nullptr);
}

TEST_F(OpenaiBatches, ALineHoldsTheLiveRequest) {
  on("POST /batches", R"({"id": "b"})");
  EXPECT_EQ(create().value_or(""), "b");
  const httplib::Request upload = server.requests().at(0);
  EXPECT_EQ(upload.get_header_value("Authorization"), "Bearer " + std::string{test_key});
  EXPECT_EQ(upload.get_file_value("purpose").content, "batch");
  EXPECT_THAT(upload.get_file_value("file").filename, HasSubstr(token));
  ASSERT_EQ(uploaded().size(), 2);
  EXPECT_EQ(uploaded()[1], value(value_map{{"custom_id", token + "-1"},
                                           {"method", "POST"},
                                           {"url", "/v1/chat/completions"},
                                           {"body", body_of(*openai_api(), produce_call)}}));
  EXPECT_EQ(json(server.requests().at(1).body)["input_file_id"].text(), "in");
  EXPECT_THAT(server.requests().at(1).body, HasSubstr(token));
}

TEST_F(OpenaiBatches, NeverReckonsALineTooShort) {
  model_call call = produce_call;
  call.pictures.resize(2, {{.media_type = "image/png"}, std::make_shared<const std::string>(10'000, 'p')});
  EXPECT_FALSE(create(call));
  const std::size_t sent = server.requests().at(0).get_file_value("file").content.size() / 2;
  EXPECT_GE(api().line_bytes(call), sent);
  EXPECT_LE(api().line_bytes(call), sent + 200);
}

TEST_F(OpenaiBatches, ACreationIsUnknownWheneverItMayHaveBeenServed) {
  const std::tuple<int, const char*, int> cases[] = {
      {200, "{}", batch_failure::unknown},
      {500, "{}", batch_failure::unknown},
      {504, "<html>", batch_failure::unknown},
      {408, "{}", batch_failure::unknown},
      {429, "{}", batch_failure::passing},
      {400, "{}", batch_failure::lasting},
      {401, "{}", batch_failure::lasting},
      {404, "{}", batch_failure::lasting},
      {501, "{}", batch_failure::lasting},
      {307, "{}", batch_failure::lasting},
      {429, R"({"error": {"code": "insufficient_quota"}})", batch_failure::lasting}};
  for (const auto& [status, body, kind] : cases) {
    on("POST /batches", body, status);
  }
  for (const auto& [status, body, kind] : cases) {
    EXPECT_EQ(kind_of(create()), kind) << status << body;
  }
  EXPECT_EQ(asked("POST").size(), 2 * std::size(cases));
}

TEST_F(OpenaiBatches, ReadsTheLimitOfTheQueue) {
  on("POST /batches", R"({"error": {"code": "token_limit_exceeded", "message": "Over the limit of 50K."}})",
     400);
  on("POST /batches", R"({"error": {"message": "Too many requests are queued. Limit: 7"}})", 429);
  on("POST /batches", R"({"error": {"message": "Slow down"}})", 429);
  for (const std::optional<std::int64_t> limit : std::vector<std::optional<std::int64_t>>{50'000, 0, {}}) {
    const batch_failure failure = create().error();
    EXPECT_EQ(failure.kind, batch_failure::passing);
    EXPECT_EQ(failure.queue_limit, limit);
  }
  on("GET /batches/b", R"({"status": "failed", "errors": {"data": [{"code": "token_limit_exceeded",
      "message": "Enqueued token limit reached for gpt-4o in org-1. Limit: 2,000,000 enqueued tokens."}]}})");
  EXPECT_EQ(api().download(token, "b").value()->rejection().value_or(batch_failure{}).queue_limit, 2'000'000);
}

TEST_F(OpenaiBatches, GoesOnWithARenewedKeyAndQuotesNone) {
  on("GET /batches/b", R"({"error": {"message": "Incorrect API key )" + std::string{test_key} + "\"}}", 401);
  const batch_failure failure = api().poll("b").error();
  EXPECT_EQ(failure.kind, batch_failure::lasting);
  EXPECT_THAT(failure.what, testing::AllOf(HasSubstr("TEST_KEY"), Not(HasSubstr(test_key))));
  renewed = api_key{"sk-another-0123456789"};
  EXPECT_EQ(kind_of(api().poll("b")), batch_failure::passing);
  EXPECT_FALSE(api().poll("b"));
  EXPECT_EQ(server.requests().back().get_header_value("Authorization"), "Bearer sk-another-0123456789");
}

TEST_F(OpenaiBatches, OnlyTheProviderCanSayThatABatchIsGone) {
  EXPECT_EQ(kind_of(api().poll("../b?")), batch_failure::absent);
  EXPECT_THAT(asked("GET"), ElementsAre("/batches/..%2Fb%3F"));
  on("GET /batches/b", "<html><body>Not found</body></html>", 404);
  EXPECT_EQ(kind_of(api().poll("b")), batch_failure::lasting);
}

TEST_F(OpenaiBatches, ReadsLinesInAnyOrderFromBothFiles) {
  end_with(4);
  std::string output = answered(5, "five") + answered(3, "damaged").substr(0, 60) + "\n\n" +
                       answered(99'999'999, "stray") + answered(0, "zero " + std::string{test_key});
  output.pop_back();
  on("GET /files/out/content", output);
  on("GET /files/err/content", failed(1, 504, R"({"message": "busy"})") + failed(0, 500, "{}") + "{" +
                                   id_of(2) + R"(, "response": null, "error": {"code": "batch_expired"}})");
  const auto results = api().download(token, "b").value();
  EXPECT_FALSE(results->rejection());
  EXPECT_EQ(text_of(*results, 0), "zero [key]");
  EXPECT_EQ(text_of(*results, 5), "five");
  EXPECT_EQ(result_at(*results, 5).model, "m");
  EXPECT_EQ(result_at(*results, 5).usage.input, 7);
  EXPECT_EQ(result_at(*results, 1).status, call_status::transient);
  EXPECT_EQ(result_at(*results, 1).delivered, delivery::answered);
  EXPECT_EQ(result_at(*results, 3).status, call_status::transient);
  EXPECT_EQ(result_at(*results, 3).delivered, delivery::unknown);
  for (const int line : {2, 4, 6}) {
    EXPECT_EQ(text_of(*results, line), "untried");
  }
}

TEST_F(OpenaiBatches, ResultsThatAreCutShortAreNoResults) {
  end_with(2);
  const std::string first = answered(1, "one");
  const std::string both = first + answered(0, "zero");
  on("GET /files/out/content", first);
  on("GET /files/out/content", both.substr(0, both.size() - 9));
  on("GET /files/out/content", [both](const auto&, httplib::Response& response) {
    response.set_content_provider(both.size() + 9, "text/plain", [both](auto, auto, httplib::DataSink& sink) {
      sink.write(both.data(), both.size());
      return false;
    });
  });
  on("GET /files/out/content", both);
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_EQ(kind_of(api().download(token, "b")), batch_failure::passing) << attempt;
  }
  EXPECT_EQ(text_of(*api().download(token, "b").value(), 0), "zero");  // With no file of errors.
}

TEST_F(OpenaiBatches, WaitsForTheFileOfFinishedLines) {
  end_with(2, fmt::format(R"("completed_at": {})", now()));
  end_with(2, fmt::format(R"("completed_at": {})", now() - 24 * hour));
  EXPECT_EQ(kind_of(api().download(token, "b")), batch_failure::passing);
  EXPECT_EQ(kind_of(api().download(token, "b")), batch_failure::absent);
}

TEST_F(OpenaiBatches, EveryLineWithARefusedFieldIsAdjustedOnce) {
  on("POST /batches", R"({"id": "b"})");
  end_with(0, R"("error_file_id": "err")");
  const std::string complaint = R"({"code": "unsupported_parameter", "param": "temperature"})";
  on("GET /files/err/content", failed(0, 400, complaint) + failed(1, 400, complaint));
  for (const call_status status : {call_status::adjusted, call_status::failed}) {
    ASSERT_TRUE(create());
    EXPECT_EQ(uploaded().at(0)["body"].entries().contains("temperature"), status == call_status::adjusted);
    for (const int line : {0, 1}) {
      EXPECT_EQ(result_at(*api().download(token, "b").value(), line).status, status);
    }
  }
}

TEST_F(OpenaiBatches, FindsItsBatchOnALaterPage) {
  const auto page = [](const char* id, std::int64_t age, const std::string& label) {
    return fmt::format(
        R"({{"has_more": true, "data": [{{"id": "{}", "created_at": {}, "metadata": {{"mkfan_token": "{}"}}}}]}})",
        id, now() - age, label);
  };
  for (int search = 0; search < 2; ++search) {
    on("GET /batches", page("new", 0, "another"));
    on("GET /batches", page("ours", hour / 2, token));
    on("GET /batches", page("old", 48 * hour, "another"));
  }
  EXPECT_EQ(find().value(), "ours");
  EXPECT_THAT(asked("GET"), ElementsAre("/batches?limit=100", "/batches?limit=100&after=new",
                                        "/batches?limit=100&after=ours"));
  EXPECT_EQ(kind_of(find({"ours"})), batch_failure::absent);
}

TEST_F(OpenaiBatches, AListingThatFailsProvesNothing) {
  EXPECT_EQ(kind_of(find()), batch_failure::lasting);
  on("GET /batches", "{}", 500);
  on("GET /batches", R"({"has_more": true, "data": [{"id": "same"}]})");
  EXPECT_EQ(kind_of(find()), batch_failure::passing);
  EXPECT_EQ(kind_of(find()), batch_failure::lasting);
}

TEST_F(OpenaiBatches, CancellingTwiceIsNoFailure) {
  on("POST /batches/b/cancel", "{}", 400);
  for (const std::string status : {"cancelling", "completed", "in_progress"}) {
    on("GET /batches/b", R"({"status": ")" + status + "\"}");
  }
  EXPECT_TRUE(api().cancel("b"));
  EXPECT_TRUE(api().cancel("b"));
  EXPECT_FALSE(api().cancel("b"));
}

TEST_F(OpenaiBatches, DiscardsItsOwnFilesOnly) {
  end_with(2);
  EXPECT_TRUE(api().discard(token, "b"));  // With no listing of files.
  EXPECT_THAT(asked("DELETE"), UnorderedElementsAre("/files/in", "/files/out", "/files/err"));
  on("GET /files",
     R"({"data": [{"id": "theirs", "filename": "mkfan-0.jsonl"}, {"id": "stray", "filename": "mkfan-)" +
         token + R"(.jsonl"}]})");
  on("DELETE /files/stray", "{}", 503);
  on("DELETE /files/stray", "{}");
  EXPECT_EQ(kind_of(api().discard(token, "")), batch_failure::passing);
  EXPECT_TRUE(api().discard(token, ""));
  EXPECT_THAT(asked("DELETE"), Not(Contains("/files/theirs")));
}

class AnthropicBatches : public batches_test {
protected:
  AnthropicBatches() : batches_test{provider_protocol::anthropic} {}

  static std::string answered(int line, const std::string& text) {
    return "{" + id_of(line) +
           R"(, "result": {"type": "succeeded", "message": {"stop_reason": "end_turn", )" +
           R"("content": [{"type": "text", "text": ")" + text + "\"}]}}}\n";
  }
  static std::string batch(const char* id, bool has_ended, int lines, std::int64_t age = 0,
                           const std::string& results_url = "") {
    return fmt::format(R"({{"id": "{}", "processing_status": "{}", "request_counts": {{"{}": {}}},
                            "created_at": "{:%FT%T}.5Z", "results_url": "{}"}})",
                       id, has_ended ? "ended" : "in_progress", has_ended ? "succeeded" : "processing", lines,
                       fmt::gmtime(now() - age), results_url);
  }
  static std::string page(const std::vector<std::string>& batches) {
    return fmt::format(R"({{"data": [{}]}})", fmt::join(batches, ","));
  }
};

TEST_F(AnthropicBatches, ALineHoldsTheLiveRequest) {
  on("POST /v1/messages/batches", R"({"id": "b"})");
  EXPECT_EQ(create().value_or(""), "b");
  ASSERT_EQ(server.requests().size(), 1);
  EXPECT_EQ(server.requests()[0].get_header_value("x-api-key"), test_key);
  EXPECT_EQ(
      json(server.requests()[0].body)["requests"].items().at(1),
      value(value_map{{"custom_id", token + "-1"}, {"params", body_of(*anthropic_api(), produce_call)}}));
}

TEST_F(AnthropicBatches, ReadsEachKindOfResult) {
  const auto errored = [](int line, const std::string& type) {
    return "{" + id_of(line) +
           R"(, "result": {"type": "errored", "error": {"type": "error", "error": {"type": ")" + type +
           "\", \"message\": \"no\"}}}}\n";
  };
  on("GET /v1/messages/batches/b", batch("b", true, 4, 0, server.url() + "/stated"));
  on("GET /stated", "{" + id_of(3) + R"(, "result": {"type": "expired"}})" + "\n" +
                        errored(2, "overloaded_error") + errored(1, "invalid_request_error") +
                        answered(0, "zero"));
  const auto results = api().download(token, "b").value();
  EXPECT_EQ(text_of(*results, 0), "zero");
  EXPECT_EQ(result_at(*results, 1).status, call_status::failed);
  EXPECT_EQ(result_at(*results, 2).status, call_status::transient);
  EXPECT_EQ(text_of(*results, 3), "untried");
  EXPECT_EQ(server.requests().back().get_header_value("x-api-key"), test_key);
}

TEST_F(AnthropicBatches, TheKeyGoesToNoOtherOrigin) {
  const http_server elsewhere{[](const auto&, auto& response) { response.body = answered(0, "elsewhere"); }};
  on("GET /v1/messages/batches/b", batch("b", true, 1, 0, elsewhere.url() + "/results"));
  EXPECT_EQ(text_of(*api().download(token, "b").value(), 0), "elsewhere");
  EXPECT_FALSE(elsewhere.requests().at(0).has_header("x-api-key"));
  on("GET /v1/messages/batches/b/results", answered(0, "here"));
  EXPECT_EQ(text_of(*api().download(token, "b").value(), 0), "here");
}

TEST_F(AnthropicBatches, OnlyItsIdsProveABatch) {
  const std::string theirs = batch("theirs", true, 2);
  on("GET /v1/messages/batches/theirs/results", "{\"custom_id\": \"a\"}\n{\"custom_id\": \"b\"}\n");
  on("GET /v1/messages/batches/ours/results", "{}", 500);
  on("GET /v1/messages/batches/ours/results", answered(1, "one") + answered(0, "zero"));
  on("GET /v1/messages/batches",
     page({theirs, batch("known", false, 2), batch("larger", false, 3), batch("old", false, 2, 5 * hour)}));
  on("GET /v1/messages/batches", page({theirs, batch("ours", false, 2)}));
  on("GET /v1/messages/batches", page({theirs, batch("ours", true, 2)}));
  EXPECT_EQ(kind_of(find({"known"})), batch_failure::absent);
  EXPECT_EQ(find().value(), std::nullopt);
  EXPECT_EQ(kind_of(find()), batch_failure::passing);
  EXPECT_EQ(find().value(), "ours");
  EXPECT_EQ(std::ranges::count(asked("GET"), "/v1/messages/batches/theirs/results"), 1);
}

TEST_F(AnthropicBatches, AllowsForAClockThatIsHoursAhead) {
  on("GET /v1/messages/batches", [](const auto&, httplib::Response& response) {
    response.set_header("Date", fmt::format("{:%a, %d %b %Y %T} GMT", fmt::gmtime(now() - 9 * hour)));
    response.body = page({batch("ours", false, 2, 9 * hour)});
  });
  EXPECT_EQ(find().value(), std::nullopt);
}

TEST_F(AnthropicBatches, DeletesABatchOnceItHasEnded) {
  on("GET /v1/messages/batches/b", batch("b", false, 2));
  on("GET /v1/messages/batches/b", batch("b", true, 2));
  EXPECT_EQ(kind_of(api().discard(token, "b")), batch_failure::passing);
  EXPECT_TRUE(api().discard(token, "b"));
  EXPECT_TRUE(api().discard(token, "gone"));
  EXPECT_TRUE(api().discard(token, ""));
  EXPECT_THAT(asked("DELETE"), ElementsAre("/v1/messages/batches/b"));
}

}  // namespace
}  // namespace mkfan
