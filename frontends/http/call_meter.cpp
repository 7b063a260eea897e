#include "frontends/http/call_meter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mkfan::serving {
namespace {

class metered_backends final : public model_backend, public tool_backend {
public:
  metered_backends(const run_backends& terms, std::shared_ptr<call_meter> meter)
      : model_{terms.model}, tools_{terms.tools}, meter_{std::move(meter)} {}

  void start(const model_call& call, std::chrono::milliseconds deadline, call_handler done) override {
    model_->start(call, deadline, counting(call_meter::kind::model, std::move(done)));
  }
  void start(const tool_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    tools_->start(call, std::move(chunks), counting(call_meter::kind::tool, std::move(done)));
  }
  void start(const hook_call& call, std::shared_ptr<chunk_source> chunks, call_handler done) override {
    tools_->start(call, std::move(chunks), counting(call_meter::kind::hook, std::move(done)));
  }

private:
  [[nodiscard]] call_handler counting(call_meter::kind what, call_handler done) const {
    using clock = std::chrono::steady_clock;
    return [what, meter = meter_, began = clock::now(), done = std::move(done)](call_result result) {
      meter->count(what, result, clock::now() - began);
      done(std::move(result));
    };
  }

  std::shared_ptr<model_backend> model_;
  std::shared_ptr<tool_backend> tools_;
  std::shared_ptr<call_meter> meter_;
};

class metered_factory final : public backend_factory {
public:
  metered_factory(std::shared_ptr<backend_factory> inner, std::shared_ptr<call_meter> meter)
      : inner_{std::move(inner)}, meter_{std::move(meter)} {}

  tl::expected<run_backends, std::string> accept(const pb::Needs& needs) override {
    auto terms = inner_->accept(needs);
    if (terms) {
      const auto backends = std::make_shared<metered_backends>(*terms, meter_);
      terms->model = terms->model ? backends : nullptr;
      terms->tools = terms->tools ? backends : nullptr;
    }
    return terms;
  }

private:
  std::shared_ptr<backend_factory> inner_;
  std::shared_ptr<call_meter> meter_;
};

}  // namespace

void call_meter::count(kind what, const call_result& result, std::chrono::duration<double> took) {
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
}

std::shared_ptr<backend_factory> metered(std::shared_ptr<backend_factory> inner,
                                         std::shared_ptr<call_meter> meter) {
  return std::make_shared<metered_factory>(std::move(inner), std::move(meter));
}

}  // namespace mkfan::serving
