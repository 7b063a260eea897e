#include "frontends/http/call_meter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mkfan::serving {

void call_meter::count(callee_kind what, const call_result& result, std::chrono::duration<double> took) {
  const auto bucket = std::lower_bound(bounds.begin(), bounds.end(), took.count()) - bounds.begin();
  const std::lock_guard lock{mutex_};
  figures& own = by_kind_.at(static_cast<std::size_t>(what));
  ++own.by_outcome.at(static_cast<std::size_t>(result.status));
  ++own.by_duration.at(static_cast<std::size_t>(bucket));
  own.seconds += took.count();
  usage_ += result.usage;
}

void call_meter::write(exposition& out) const {
  const std::lock_guard lock{mutex_};
  out.counter("calls_total", "Attempts at calls that this process has made.");
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    for (std::size_t o = 0; o < outcomes.size(); ++o) {
      out.sample(by_kind_[k].by_outcome[o], fmt::format(R"(kind="{}",outcome="{}")", kinds[k], outcomes[o]));
    }
  }
  out.histogram("call_duration_seconds", "How long each of those attempts took.");
  for (std::size_t k = 0; k < kinds.size(); ++k) {
    const std::string label = fmt::format(R"(kind="{}")", kinds[k]);
    std::uint64_t so_far = 0;
    for (std::size_t b = 0; b <= bounds.size(); ++b) {
      so_far += by_kind_[k].by_duration[b];
      const std::string bound = b < bounds.size() ? fmt::to_string(bounds[b]) : "+Inf";
      out.sample(so_far, fmt::format(R"({},le="{}")", label, bound), "_bucket");
    }
    out.sample(by_kind_[k].seconds, label, "_sum").sample(so_far, label, "_count");
  }
  out.counter("tokens_total", "Tokens billed for those attempts.")
      .sample(usage_.input, R"(direction="input")")
      .sample(usage_.output, R"(direction="output")");
  out.counter("prompt_cache_tokens_total",
              "Input tokens of those that a provider's prompt cache took part in.")
      .sample(usage_.cached, R"(use="read")")
      .sample(usage_.cache_write, R"(use="write")");
}

call_observer counted_by(std::shared_ptr<call_meter> meter) {
  return std::bind_front(&call_meter::count, std::move(meter));
}

}  // namespace mkfan::serving
