#include "frontends/terminal/interrupts.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "frontends/terminal/exit_code.hpp"

namespace mkfan {
namespace {

std::atomic<int> signalled{0};

int bell() {
  static const int descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  return descriptor;
}

void on_signal(int number) {
  if (number == SIGHUP) {  // A closing terminal and its shell each send one.
    signalled = number;
  } else if (signalled.exchange(number) != 0) {
    _exit(static_cast<int>(exit_code::interrupted));
  }
  interrupts::wake();
}

void handle_with(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction hangup {};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) {  // As it is under nohup.
    sigaction(SIGHUP, &action, nullptr);
  }
}

}  // namespace

interrupts::interrupts() {
  bell();
  signalled = 0;
  handle_with(on_signal);
}

interrupts::~interrupts() {
  handle_with(SIG_DFL);
}

bool interrupts::came() {
  return signalled != 0;
}

bool interrupts::must_exit() {
  return signalled == SIGTERM || signalled == SIGHUP;
}

void interrupts::wait(duration longest) {
  pollfd rung{.fd = bell(), .events = POLLIN};
  if (eventfd_t count = 0; poll(&rung, 1, static_cast<int>(to_ms(longest))) > 0) {
    eventfd_read(bell(), &count);
  }
}

void interrupts::wake() {
  eventfd_write(bell(), 1);
}

}  // namespace mkfan
