#pragma once

#include <gmock/gmock.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>
#include <thread>

#include "base/diagnostic.hpp"
#include "frontends/wording/wording.hpp"
#include "wire/nats/nats.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

/// Bytes of every value, different for each seed, that do not repeat at any round offset.
inline std::string noise(std::size_t size, unsigned seed = 1) {
  std::minstd_rand random{seed};
  std::string block(std::min<std::size_t>(size, 65'537), '\0');
  for (char& byte : block) {
    byte = static_cast<char>(random());
  }
  std::string bytes;
  while (bytes.size() < size) {
    bytes.append(block, 0, size - bytes.size());
  }
  return bytes;
}

inline std::vector<std::string> entries_of(journal& log, const std::string& run, position first,
                                           position last) {
  std::vector<std::string> entries;
  log.read(run, first, last, [&](position at, std::string_view entry) {
    EXPECT_EQ(at, first + entries.size());
    entries.emplace_back(entry);
  });
  return entries;
}

inline std::vector<std::string> entries_of(journal& log, const std::string& run) {
  return entries_of(log, run, 1, log.last(run));
}

/// The message of the `Error` that `action` throws.
template <class Error = store_error>
std::string failure_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    if constexpr (std::same_as<Error, input_error>) {
      return to_string(error.findings().front(), command_line_wording);
    } else {
      return error.what();
    }
  }
  ADD_FAILURE() << "nothing was thrown";
  return "";
}

/// Repeats `action` for as long as the store is unavailable, as a node does.
auto patiently(const auto& action) {
  const auto deadline = std::chrono::steady_clock::now() + 90s;
  while (true) {
    try {
      return action();
    } catch (const store_unavailable&) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw;
      }
    }
  }
}

/// A subscription that keeps what it receives.
class mailbox {
public:
  mailbox(transport& messages, const std::string& subject)
      : subscription_{messages.subscribe(subject, [this](std::string message) {
          const std::lock_guard lock{mutex_};
          received_.push_back(std::move(message));
          arrived_.notify_all();
        })} {}

  std::optional<std::string> next(std::chrono::milliseconds limit = 30s) {
    std::unique_lock lock{mutex_};
    if (!arrived_.wait_for(lock, limit, [this] { return !received_.empty(); })) {
      return std::nullopt;
    }
    std::string message = std::move(received_.front());
    received_.pop_front();
    return message;
  }

private:
  std::mutex mutex_;
  std::condition_variable arrived_;
  std::deque<std::string> received_;
  transport::subscription subscription_;
};

/// Returns once the server has dealt with all that `messages` was asked to do so far.
inline void settle(transport& messages) {
  mailbox echo{messages, "settle"};
  messages.publish("settle", "");
  ASSERT_TRUE(echo.next());
}

}  // namespace mkfan
