#include "actors/node/io_pool.hpp"

#include <spdlog/spdlog.h>

#include "wire/ports/ports.hpp"

namespace mkfan {
namespace {

constexpr std::chrono::milliseconds retry_wait{200};

}  // namespace

io_pool::io_pool(std::size_t most_threads) : threads_{"mkfan-store", most_threads} {
  threads_.start();
}

void io_pool::post(std::function<void()> work, failure_handler failed) {
  threads_.post([this, work = std::move(work), failed = std::move(failed)](const std::stop_token& finishing) {
    perform(work, failed, finishing);
  });
}

void io_pool::perform(const std::function<void()>& work, const failure_handler& failed,
                      const std::stop_token& finishing) {
  do {
    try {
      work();
      return;
    } catch (const store_unavailable& cause) {
      spdlog::debug("waiting for the store: {}", cause.what());
    } catch (const std::exception& cause) {
      failed ? failed(cause) : spdlog::warn("{}", cause.what());
      return;
    }
  } while (sleep_unless_stopped(retry_wait, finishing));
  threads_.abandon();  // Each job that is left would wait for the same store.
}

}  // namespace mkfan
