#include "tests/support/fake_provider/provider.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace fake {

verdict provider::handle(const request& asked) {
  const bool is_post = asked.method == "POST";
  if (is_post && asked.path.ends_with("/chat/completions")) {
    return handle_call(asked, api::openai);
  }
  if (is_post && asked.path.ends_with("/v1/messages")) {
    return handle_call(asked, api::anthropic);
  }
  if (asked.method == "GET" && asked.path == "/stats") {
    return {response(200, stats())};
  }
  if (is_post && asked.path == "/reset") {
    reset();
    return {response(200, "{}")};
  }
  return {response(404, error_body(api::openai, "not_found_error", "no such route"))};
}

std::string provider::serve(const accepted_call& call) {
  if (call.epoch == epoch_) {
    --count_.in_flight;
    ++count_.served;
    count_.echoed += call.is_echo && !call.is_cut ? 1 : 0;
    count_.cut += call.is_cut ? 1 : 0;
    count_.distinct_replies.insert(call.text_hash);
  }
  std::string reply = response(200, call.body, rate_headers());
  reply.resize(reply.size() - (call.is_cut ? call.body.size() / 2 : 0));
  return reply;
}

void provider::reset() {
  count_ = {};
  ++epoch_;
  random_.seed(options_.seed);
  bucket_ = options_.rps;
  started_ = refilled_ = clock::now();
}

verdict provider::handle_call(const request& asked, api shape) {
  ++count_.requests;
  count_.max_request_bytes = std::max(count_.max_request_bytes, asked.body.size());
  if (!options_.require_key.empty() && asked.key != options_.require_key) {
    return fail(401, error_body(shape, "authentication_error", "invalid API key"));
  }
  if (!options_.fail_matching.empty() && asked.body.find(options_.fail_matching) != std::string_view::npos) {
    return fail(400, error_body(shape, "invalid_request_error", "request refused"));
  }
  const std::optional<std::string> text = answer_to(asked.body);
  if (!text) {
    return fail(400, error_body(shape, "invalid_request_error", "the body is not a valid request"));
  }
  const int down_with = outage();
  if (down_with == 503) {
    return fail(503, error_body(shape, "overloaded_error", "injected outage"));
  }
  if (down_with == 429 || is_over_limit()) {
    ++count_.rejected_429;
    return {response(429, error_body(shape, "rate_limit_error", "rate limit exceeded"),
                     "Retry-After: 1\r\n" + rate_headers())};
  }
  return admit(*text, shape);
}

verdict provider::admit(const std::string& text, api shape) {
  ++count_.admitted;
  const auto every = [&](std::uint32_t k) { return k != 0 && count_.admitted % k == 0; };
  if (every(options_.drop_every)) {
    ++count_.failed;
    return {};
  }
  if (every(options_.fail_every)) {
    return fail(500, error_body(shape, "api_error", "injected failure"));
  }
  count_.peak_concurrent = std::max(count_.peak_concurrent, ++count_.in_flight);
  const std::chrono::milliseconds delay{options_.latency_ms + random_() % (options_.jitter_ms + 1ULL) +
                                        (every(options_.slow_every) ? options_.slow_ms : 0)};
  return {{},
          accepted_call{epoch_, std::hash<std::string>{}(text), answer_body(shape, text, options_), delay,
                        text != "ok", every(options_.cut_every)}};
}

verdict provider::fail(int status, const std::string& body) {
  ++count_.failed;
  return {response(status, body)};
}

int provider::outage() const {
  const std::chrono::milliseconds up{options_.up_ms};
  const auto period = up + std::chrono::milliseconds{options_.down_ms};
  const clock::duration age = clock::now() - started_;
  if (options_.down_ms == 0 || age % period < up) {
    return 0;
  }
  return age / period % 2 == 0 ? 503 : 429;
}

/// Takes from the bucket when the call may pass.
bool provider::is_over_limit() {
  if (options_.max_concurrent != 0 && count_.in_flight >= options_.max_concurrent) {
    return true;
  }
  if (options_.rps == 0) {
    return false;
  }
  refill_bucket();
  if (bucket_ < 1) {
    return true;
  }
  bucket_ -= 1;
  return false;
}

void provider::refill_bucket() {
  const clock::time_point now = clock::now();
  const double seconds = std::chrono::duration<double>{now - std::exchange(refilled_, now)}.count();
  bucket_ = std::min<double>(options_.rps, bucket_ + options_.rps * seconds);
}

/// As at OpenAI, the limit is for a minute, and the reset is the time until the bucket is full.
std::string provider::rate_headers() {
  if (options_.rps == 0) {
    return {};
  }
  refill_bucket();
  return fmt::format(
      "x-ratelimit-limit-requests: {}\r\nx-ratelimit-remaining-requests: {:.0f}\r\n"
      "x-ratelimit-reset-requests: {:.0f}ms\r\n",
      options_.rps * 60ULL, std::floor(bucket_), std::ceil(1000 * (1 - bucket_ / options_.rps)));
}

std::string provider::stats() const {
  const std::size_t distinct = count_.distinct_replies.size();
  return fmt::format(
      R"({{"requests":{},"served":{},"cut":{},"echoed":{},"distinct":{},"duplicates":{},"rejected_429":{},"failed":{},)"
      R"("in_flight":{},"peak_concurrent":{},"tokens_in":{},"tokens_out":{},"max_request_bytes":{}}})",
      count_.requests, count_.served, count_.cut, count_.echoed, distinct, count_.served - distinct,
      count_.rejected_429, count_.failed, count_.in_flight, count_.peak_concurrent,
      count_.served * options_.tokens_in, count_.served * options_.tokens_out, count_.max_request_bytes);
}

}  // namespace fake
