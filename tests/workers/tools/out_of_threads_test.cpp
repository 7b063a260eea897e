#include <gmock/gmock.h>
#include <pthread.h>

#include <future>

#include "workers/http/client.hpp"
#include "workers/tools/lane.hpp"

namespace mkfan {
namespace {

/// While it lives, a new thread needs a stack that no address space has room for.
class no_more_threads {
public:
  no_more_threads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, std::size_t{1} << 60);
    pthread_setattr_default_np(&huge);
    pthread_attr_destroy(&huge);
  }
  ~no_more_threads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

private:
  pthread_attr_t usual_{};
};

std::future<call_result> push_after(lane& turns, const std::shared_future<void>& released) {
  const auto result = std::make_shared<std::promise<call_result>>();
  turns.push(
      [released](const std::stop_token&) {
        released.wait();
        return call_result{.text = "done"};
      },
      [result](call_result got) { result->set_value(std::move(got)); });
  return result->get_future();
}

TEST(OutOfThreads, ALaneGoesOnWithThoseItHas) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  lane turns{8};
  {
    const no_more_threads limit;
    const call_result unstarted = push_after(turns, released).get();
    EXPECT_EQ(unstarted.status, call_status::transient);
    EXPECT_EQ(unstarted.text, out_of_threads);
  }
  std::future<call_result> first = push_after(turns, released);
  const no_more_threads limit;
  std::future<call_result> second = push_after(turns, released);
  release.set_value();
  EXPECT_EQ(first.get().text, "done");
  EXPECT_EQ(second.get().text, "done");
}

TEST(OutOfThreads, ALaneThatHasShrunkLosesNoWork) {
  lane turns{32};
  for (int round = 0; round < 3; ++round) {
    std::promise<void> release;
    const std::shared_future<void> released = release.get_future();
    std::vector<std::future<call_result>> results;
    std::optional<no_more_threads> limit;
    for (int i = 0; i < 30; ++i) {
      if (i == 9) {
        limit.emplace();
      }
      results.push_back(push_after(turns, released));
    }
    release.set_value();
    for (std::future<call_result>& each : results) {
      EXPECT_EQ(each.get().text, "done");
    }
  }
}

TEST(OutOfThreads, AnHttpRequestFailsUnsent) {
  http_client client{{.url = "http://127.0.0.1:1"}};
  const no_more_threads limit;
  http_reply reply;
  client.post({.done = [&](const http_reply& got) { reply = got; }});
  EXPECT_EQ(reply.failure, http_failure::unreachable);
  EXPECT_EQ(reply.cause, out_of_threads);
}

}  // namespace
}  // namespace mkfan
