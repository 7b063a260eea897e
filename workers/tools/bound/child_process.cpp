#include "workers/tools/bound/child_process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <system_error>

#include "base/os/variable.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

constexpr std::size_t kept_error_bytes = 4096;
constexpr int lost_status = -1;

/// Returns the child's end. Ours never blocks.
descriptor open_pipe(descriptor& ours, bool child_reads) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) {
    throw std::system_error{errno, std::generic_category()};
  }
  ours = descriptor{ends[child_reads ? 1 : 0]};
  fcntl(ours.get(), F_SETFL, O_NONBLOCK);
  return descriptor{ends[child_reads ? 0 : 1]};
}

std::vector<char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& each : strings) {
    pointers.push_back(const_cast<char*>(each.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

pid_t spawn(const child_command& how, const std::array<descriptor, 3>& streams) {
  const std::vector<char*> arguments = c_strings(how.arguments);
  const std::vector<char*> environment = c_strings(how.environment);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int number = 0; number < 3; ++number) {
    posix_spawn_file_actions_adddup2(&actions, streams[number].get(), number);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);  // Libraries leave their sockets inheritable.
  posix_spawn_file_actions_addchdir_np(&actions, how.folder.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);

  pid_t id = 0;
  const int error =
      posix_spawnp(&id, arguments[0], &actions, &attributes, arguments.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    throw std::system_error{error, std::generic_category()};
  }
  return id;
}

/// Returns whether anything came, and closes the pipe at its end.
bool read_some(descriptor& pipe, std::string& into) {
  std::array<char, 64U << 10> buffer;
  const ssize_t count = pipe ? ::read(pipe.get(), buffer.data(), buffer.size()) : 0;
  if (count > 0) {
    into.append(buffer.data(), static_cast<std::size_t>(count));
  } else if (count == 0 || errno != EAGAIN) {
    pipe.close();
  }
  return count > 0;
}

}  // namespace

bool can_start(const child_command& how) {
  const std::string& program = how.arguments.front();
  const std::vector<std::string> places = program.find('/') != std::string::npos
                                              ? std::vector<std::string>{"."}
                                              : split(process_variable("PATH"), ':');
  return std::any_of(places.begin(), places.end(), [&](const std::string& place) {
    const std::filesystem::path file = std::filesystem::path{how.folder} / place / program;
    std::error_code absent;
    return std::filesystem::is_regular_file(file, absent) && access(file.c_str(), X_OK) == 0;
  });
}

child_process::child_process(const child_command& how) {
  id_ = spawn(how, {open_pipe(input_, true), open_pipe(output_, false), open_pipe(errors_, false)});
}

child_process::~child_process() {
  if (!status_) {
    send_signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }
}

std::size_t child_process::pump(std::string_view input, std::string& output,
                                std::chrono::milliseconds patience, int wake) {
  if (int status = lost_status; !status_ && waitpid(id_, &status, WNOHANG) != 0) {
    status_ = status;
  }
  // No pipe tells when a child ends: it may have closed them, or left them to a child of its own.
  const auto wait =
      static_cast<int>(status_ ? 0 : std::min<std::int64_t>(patience.count(), output_ ? 100 : 1));
  std::array<pollfd, 4> watched{{{input.empty() ? -1 : input_.get(), POLLOUT},
                                 {output_.get(), POLLIN},
                                 {errors_.get(), POLLIN},
                                 {wake, POLLIN}}};
  poll(watched.data(), watched.size(), std::max(wait, 0));

  const bool more_output = read_some(output_, output);
  read_some(errors_, last_words_);
  last_words_.erase(0, last_words_.size() - std::min(last_words_.size(), kept_error_bytes));
  drained_ = status_.has_value() && !more_output;

  const ssize_t written = input_ && !input.empty() ? ::write(input_.get(), input.data(), input.size()) : 0;
  if (written < 0 && errno != EAGAIN) {
    input_.close();  // A program need not read its input.
  }
  return input_ ? static_cast<std::size_t>(std::max<ssize_t>(written, 0)) : input.size();
}

std::optional<int> child_process::exit_code() const {
  const int status = status_.value_or(lost_status);
  return WIFEXITED(status) ? std::optional{WEXITSTATUS(status)} : std::nullopt;
}

std::string child_process::ending() const {
  const int status = status_.value_or(lost_status);
  if (WIFSIGNALED(status)) {
    return fmt::format("was ended by signal {}", WTERMSIG(status));
  }
  return WIFEXITED(status) ? fmt::format("exited with code {}", WEXITSTATUS(status)) : "ended";
}

void child_process::send_signal(int number) const {
  if (!status_) {  // Afterwards the id may be another process's.
    kill(-id_, number);
  }
}

}  // namespace mkfan
