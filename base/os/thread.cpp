#include "base/os/thread.hpp"

#include <pthread.h>

#include <csignal>
#include <system_error>

namespace mkfan {

std::thread start_thread(const char* name, std::function<void()> work) try {
  return std::thread{[name, work = std::move(work)] {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_setname_np(pthread_self(), name);
    work();
  }};
} catch (const std::system_error& lack) {
  throw std::system_error{lack.code(), out_of_threads};
}

std::thread try_start_thread(const char* name, std::function<void()> work) {
  try {
    return start_thread(name, std::move(work));
  } catch (const std::system_error&) {
    return {};
  }
}

void finish_thread(std::thread& thread) {
  if (thread.get_id() == std::this_thread::get_id()) {
    thread.detach();
  } else if (thread.joinable()) {
    thread.join();
  }
}

}  // namespace mkfan
