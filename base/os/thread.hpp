#pragma once

#include <functional>
#include <thread>

namespace mkfan {

/// Starts a named thread that takes no signal, so a write to a closed pipe or socket is only an error.
/// @pre `name` is a literal of at most 15 characters.
/// @throws std::system_error
[[nodiscard]] std::thread start_thread(const char* name, std::function<void()> work);

/// The same, but when the system has no thread to give, the result is not joinable.
[[nodiscard]] std::thread try_start_thread(const char* name, std::function<void()> work);

/// The cause of a call that failed for want of a thread.
inline constexpr const char* out_of_threads =
    "no thread can be started; raise `ulimit -u` or the container's limit on processes, or lower the "
    "`concurrency` of the tools";

/// Waits for `thread`, if it was started. A handler may drop the last reference to the backend that is
/// calling it: that thread is left to end by itself, so it must share ownership of all that it uses.
void finish_thread(std::thread& thread);

}  // namespace mkfan
