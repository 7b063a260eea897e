#include <system_error>

#include "base/text.hpp"
#include "runtime/value/json.hpp"
#include "workers/tools/bound/transports.hpp"

namespace mkfan {
namespace {

/// One run of a command. The input is written as it is read from the store, so it may be of any size.
class command_run {
public:
  command_run(const binding& bound, const tool_attempt& attempt)
      : bound_{bound}, attempt_{attempt}, child_{with_key(bound.program, attempt.idempotency_key)} {}

  call_result finish() {
    send_input();
    while (goes_on()) {
      pump({});
    }
    if (output_.size() > bound_.max_output_bytes) {
      return output_too_large(bound_);
    }
    if (!child_.finished()) {
      return timed_out(bound_);
    }
    const int code = child_.exit_code().value_or(-1);
    if (bound_.is_hook && (code == 0 || code == 1)) {
      return verdict(code == 0);
    }
    if (code != 0) {
      return failed_call(with_last_words(bound_, child_.ending(), child_.last_words()));
    }
    if (output_.ends_with('\n')) {  // Most ways to print end the line; that is no part of the observation.
      output_.resize(output_.size() - (output_.ends_with("\r\n") ? 2 : 1));
    }
    return {.text = std::move(output_)};
  }

private:
  using clock = std::chrono::steady_clock;
  struct input_unwanted {};

  static child_command with_key(child_command program, const std::string& key) {
    if (!key.empty()) {
      program.environment.push_back(std::string{idempotency_variable} + "=" + key);
    }
    return program;
  }

  /// Most languages exit with 1 on an uncaught error too, and such a hook has not said "false".
  [[nodiscard]] call_result verdict(bool succeeded) const {
    if (ascii_lower(trim(output_)) == "false") {
      return {.text = "false"};
    }
    if (!succeeded && !trim(child_.last_words()).empty()) {
      return failed_call(
          with_last_words(bound_, "exited with code 1 and wrote to stderr (to mean false, print false)",
                          child_.last_words()));
    }
    return {.text = succeeded ? "true" : "false"};
  }

  [[nodiscard]] bool goes_on() const {
    return !child_.finished() && output_.size() <= bound_.max_output_bytes && clock::now() < deadline_ &&
           !attempt_.abandoned.stop_requested();
  }

  std::size_t pump(std::string_view input) {
    return child_.pump(input, output_,
                       std::chrono::ceil<std::chrono::milliseconds>(deadline_ - clock::now()));
  }

  void send(std::string_view piece) {
    while (!piece.empty()) {
      if (!goes_on() || !child_.takes_input()) {
        throw input_unwanted{};
      }
      piece.remove_prefix(pump(piece));
    }
  }

  void send_input() {
    try {
      stream_json(attempt_.input, attempt_.chunks, 0, [this](std::string_view piece) { send(piece); });
      send("\n");
      child_.close_input();
    } catch (const input_unwanted&) {
      // The pipe stays open, so a program that is about to be killed cannot act on half an input.
    }
  }

  const binding& bound_;
  const tool_attempt& attempt_;
  clock::time_point deadline_ = clock::now() + bound_.timeout;
  child_process child_;
  std::string output_;
};

}  // namespace

call_result run_command(const binding& bound, const tool_attempt& attempt) {
  std::optional<command_run> run;
  try {
    run.emplace(bound, attempt);
  } catch (const std::system_error& error) {
    return cannot_start(bound, error.code());
  }
  return run->finish();
}

}  // namespace mkfan
