#include <gmock/gmock.h>
#include <pthread.h>

#include <future>

#include "base/os/thread_pool.hpp"
#include "tests/support/scratch_folder.hpp"
#include "workers/config/config.hpp"
#include "workers/http/client.hpp"
#include "workers/tools/tools.hpp"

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

std::future<bool> post_after(thread_pool& pool, const std::shared_future<void>& released) {
  const auto ran = std::make_shared<std::promise<bool>>();
  if (!pool.post([released, ran](const std::stop_token&) {
        released.wait();
        ran->set_value(true);
      })) {
    ran->set_value(false);
  }
  return ran->get_future();
}

TEST(OutOfThreads, AToolCallFailsUnstarted) {
  const scratch_folder project;
  const std::string config = project.write("runtime.yaml", "active: sim\n");
  const std::shared_ptr<tool_host> tools = make_tool_backend(load_config(project.path(), config), {});
  const no_more_threads limit;
  call_result unstarted;
  tools->start(tool_call{.name = "calc"}, nullptr, [&](call_result got) { unstarted = std::move(got); });
  EXPECT_EQ(unstarted.status, call_status::transient);
  EXPECT_EQ(unstarted.text, out_of_threads);
}

TEST(OutOfThreads, APoolGoesOnWithThoseItHas) {
  std::promise<void> release;
  const std::shared_future<void> released = release.get_future();
  thread_pool pool{"test", 8};
  {
    const no_more_threads limit;
    EXPECT_FALSE(post_after(pool, released).get());
  }
  std::future<bool> first = post_after(pool, released);
  const no_more_threads limit;
  std::future<bool> second = post_after(pool, released);
  release.set_value();
  EXPECT_TRUE(first.get());
  EXPECT_TRUE(second.get());
}

TEST(OutOfThreads, APoolThatHasShrunkLosesNoWork) {
  thread_pool pool{"test", 32};
  for (int round = 0; round < 3; ++round) {
    std::promise<void> release;
    const std::shared_future<void> released = release.get_future();
    std::vector<std::future<bool>> results;
    std::optional<no_more_threads> limit;
    for (int i = 0; i < 30; ++i) {
      if (i == 9) {
        limit.emplace();
      }
      results.push_back(post_after(pool, released));
    }
    release.set_value();
    for (std::future<bool>& each : results) {
      EXPECT_TRUE(each.get());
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
