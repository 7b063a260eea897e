#include "workers/providers/remote_batches.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/value/json.hpp"
#include "workers/providers/providers.hpp"
#include "workers/providers/reply_json.hpp"

namespace mkfan {

class remote_batches::file_draft final : public batch_draft {
public:
  file_draft(remote_batches& api, std::string token) : api_{api}, token_{std::move(token)} {
    file_.append(api_.layout_.opening);
  }

  void add(const model_call& call) override {
    if (lines_ == 0) {
      history_ = api_.history_for(call);
      const std::lock_guard lock{api_.mutex_};
      api_.drafted_with_[token_] = history_;
    } else {
      file_.append(api_.layout_.separator);
    }
    file_.append(api_.line_for(custom_id(token_, lines_++), call, history_));
  }

  batch_outcome<void> upload() override {
    if (uploaded_) {
      return {};
    }
    try {
      if (!std::exchange(is_closed_, true)) {
        file_.append(api_.layout_.closing);
      }
      file_.seek_end();
    } catch (const std::system_error& error) {
      return batch_fails(batch_failure::lasting, error.what());
    }
    return api_.upload(token_, file_).map([&](std::string name) { uploaded_ = std::move(name); });
  }

  batch_outcome<std::string> create() override {
    return upload().and_then([&] { return api_.submit(token_, file_, uploaded_.value_or("")); });
  }

private:
  remote_batches& api_;
  std::string token_;
  model_history history_;
  temporary_file file_;
  std::uint64_t lines_ = 0;
  bool is_closed_ = false;
  std::optional<std::string> uploaded_;
};

class remote_batches::file_results final : public batch_results {
public:
  file_results(const remote_batches& api, result_lines lines, model_history drafted_with,
               std::optional<batch_failure> rejection)
      : api_{api},
        lines_{std::move(lines)},
        drafted_with_{std::move(drafted_with)},
        rejection_{std::move(rejection)} {}

  [[nodiscard]] std::optional<batch_failure> rejection() const override { return rejection_; }

  std::optional<call_result> read(std::uint64_t line, const model_call& call) override {
    const std::string_view text = lines_.text_of(line);
    if (text.empty()) {
      return std::nullopt;
    }
    const std::optional<line_reply> said = api_.read_line(parse_reply_json(text));
    if (said && said->status == 0) {
      return std::nullopt;
    }
    const http_reply reply = said ? http_reply{.status = said->status, .body = to_json(said->body)}
                                  : http_reply{.failure = http_failure::lost,
                                               .cause = "its line in the batch's results is damaged"};
    const live_backend& live = api_.client_.live();
    call_result result = live.conclude(request_for(live.api, call, drafted_with_), live.key(), reply);
    if (reply.status >= 400) {  // The provider's own verdict, where a live 504 is a gateway's guess.
      result.delivered = delivery::answered;
    }
    return result;
  }

private:
  const remote_batches& api_;
  result_lines lines_;
  model_history drafted_with_;
  std::optional<batch_failure> rejection_;
};

std::unique_ptr<batch_api> make_remote_batches(live_backend live) {
  const provider_config& provider = live.api.provider();
  if (!provider.batch.is_offered) {
    return nullptr;
  }
  return provider.protocol == provider_protocol::anthropic ? make_anthropic_batches(std::move(live))
                                                           : make_openai_batches(std::move(live));
}

std::uint64_t remote_batches::line_bytes(const model_call& call) {
  // For the id, the separator, and a field that is refused meanwhile and has a longer form.
  constexpr std::uint64_t spare_bytes = 128;
  static const auto no_bytes = std::make_shared<const std::string>();
  std::uint64_t base64_bytes = 0;
  model_call bare = call;
  for (picture_part& part : bare.pictures) {
    base64_bytes += (std::exchange(part.bytes, no_bytes)->size() + 2) / 3 * 4;
  }
  return line_for({}, bare, history_for(call)).size() + base64_bytes + spare_bytes;
}

std::unique_ptr<batch_draft> remote_batches::draft(const std::string& token) {
  return std::make_unique<file_draft>(*this, token);
}

batch_outcome<batch_progress> remote_batches::poll(const std::string& id) {
  return retrieve(id).map([](const batch_state& state) { return state.progress; });
}

batch_outcome<void> remote_batches::cancel(const std::string& id) {
  const batch_outcome<value> asked = client_.ask(client_.url(path_of(id) + "/cancel"), {.method = "POST"});
  if (asked) {
    return {};
  }
  const batch_outcome<batch_state> state = retrieve(id);
  if (state && (state->progress.has_ended || state->is_cancelling)) {
    return {};
  }
  batch_failure failure = state ? asked.error() : state.error();
  if (state && failure.kind == batch_failure::absent) {  // The batch is there, and the route is not.
    failure.kind = batch_failure::lasting;
  }
  return tl::unexpected{std::move(failure)};
}

batch_outcome<std::unique_ptr<batch_results>> remote_batches::download(const std::string& token,
                                                                       const std::string& id) {
  const batch_outcome<batch_state> state = retrieve(id);
  if (!state) {
    return tl::unexpected{state.error()};
  }
  if (!state->progress.has_ended) {
    return batch_fails(batch_failure::passing, "the batch has not ended");
  }
  return results_of(token, state->object).map([&](result_lines lines) -> std::unique_ptr<batch_results> {
    const std::lock_guard lock{mutex_};
    // Another process's draft is read as a first request would be, which has every field that can be refused.
    const auto own = drafted_with_.find(token);
    return std::make_unique<file_results>(*this, std::move(lines),
                                          own != drafted_with_.end() ? own->second : model_history{},
                                          state->rejection);
  });
}

batch_outcome<void> remote_batches::discard(const std::string& token, const std::string& id) {
  value batch;
  if (!id.empty()) {
    const batch_outcome<batch_state> state = retrieve(id);
    if (!state && state.error().kind != batch_failure::absent) {
      return tl::unexpected{state.error()};
    }
    if (state && !state->progress.has_ended) {
      return batch_fails(batch_failure::passing, "the batch has not ended, so it cannot be deleted yet");
    }
    batch = state ? state->object : value{};
  }
  return remove(token, batch).map([&] {
    const std::lock_guard lock{mutex_};
    drafted_with_.erase(token);
  });
}

batch_outcome<remote_batches::batch_state> remote_batches::retrieve(const std::string& id) const {
  const std::string url = client_.url(path_of(id));
  return client_.ask(url).and_then([&](const value& batch) -> batch_outcome<batch_state> {
    if (std::optional<batch_state> state = read_state(batch)) {
      return std::move(*state);
    }
    return batch_fails(batch_failure::passing, public_url(url) + " does not say how the batch stands");
  });
}

batch_outcome<result_lines> remote_batches::results_of(const std::string& token, const value& batch) const {
  try {
    result_lines lines{token, most().lines};
    return fetch_results(batch, lines).map([&] { return std::move(lines); });
  } catch (const std::system_error& error) {
    return batch_fails(batch_failure::lasting, error.what());
  }
}

batch_outcome<void> remote_batches::fetch(const std::string& url, std::uint64_t least_lines,
                                          result_lines& lines) const {
  return client_.ask(url, {.save_to = &lines.file()}).and_then([&](const value&) -> batch_outcome<void> {
    if (lines.index(least_lines)) {
      return {};
    }
    return batch_fails(batch_failure::passing, public_url(url) + ": the results were cut short");
  });
}

batch_outcome<void> remote_batches::search(const batch_client::listing& source, const batch_search& wanted,
                                           const std::function<void(const value&)>& show) const {
  const auto show_unknown = [&](const value& batch) {
    if (std::ranges::find(wanted.others, batch["id"].text()) == wanted.others.end()) {
      show(batch);
    }
  };
  batch_outcome<void> listed =
      client_.list(source, wall_time{std::chrono::milliseconds{wanted.not_before_ms}}, show_unknown);
  if (!listed && listed.error().kind == batch_failure::absent) {
    listed.error().kind = batch_failure::lasting;
  }
  return listed;
}

std::string remote_batches::line_for(std::string_view id, const model_call& call,
                                     const model_history& history) const {
  const dialect& api = client_.live().api;
  const sent_request sent = request_for(api, call, history);
  return fmt::format(R"({{"custom_id":"{}",{}{}}})", id, layout_.before_body,
                     api.body(sent.call, sent.fields));
}

model_history remote_batches::history_for(const model_call& call) const {
  const live_backend& live = client_.live();
  return live.history(model_for(live.api.provider(), call));
}

}  // namespace mkfan
