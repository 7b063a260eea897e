#include <algorithm>
#include <set>

#include "workers/providers/remote_batches.hpp"

namespace mkfan {
namespace {

constexpr const char* batches_path = "/v1/messages/batches";

std::optional<wall_time> created(const value& batch) {
  return parse_utc(batch["created_at"].text(), rfc_3339);
}

std::uint64_t count_of(const value& batch, std::initializer_list<const char*> kinds) {
  std::uint64_t count = 0;
  for (const char* kind : kinds) {
    count += static_cast<std::uint64_t>(token_count(batch["request_counts"][kind]));
  }
  return count;
}

std::uint64_t ended_lines(const value& batch) {
  return count_of(batch, {"succeeded", "errored", "canceled", "expired"});
}

bool has_ended(const value& batch) {
  return batch["processing_status"].text() == "ended";
}

/// The status that a live call gets with this type of error.
int status_of(std::string_view type) {
  constexpr std::pair<std::string_view, int> statuses[] = {
      {"invalid_request_error", 400}, {"authentication_error", 401}, {"billing_error", 402},
      {"permission_error", 403},      {"not_found_error", 404},      {"request_too_large", 413},
      {"rate_limit_error", 429},      {"timeout_error", 504},        {"overloaded_error", 529}};
  const auto* found = std::ranges::find(statuses, type, &std::pair<std::string_view, int>::first);
  return found != std::end(statuses) ? found->second : 500;
}

class anthropic_batches final : public remote_batches {
public:
  explicit anthropic_batches(live_backend live)
      : remote_batches{std::move(live),
                       {.opening = R"({"requests":[)",
                        .before_body = R"("params":)",
                        .separator = ",",
                        .closing = "]}"}} {}

  [[nodiscard]] batch_size most() const override { return {.lines = 100'000, .bytes = 256'000'000}; }

  /// A batch takes no label, so only the ids in its results can tell whose it is.
  batch_outcome<std::optional<std::string>> find(const batch_search& wanted) override {
    value_list ended;
    bool one_is_open = false;
    const batch_outcome<void> listed = search(
        {client().url(batches_path), "limit=100", "after_id", created}, wanted, [&](const value& batch) {
          if (ended_lines(batch) + count_of(batch, {"processing"}) != wanted.lines) {
            return;
          }
          if (has_ended(batch)) {
            ended.push_back(batch);
          } else {
            one_is_open = true;
          }
        });
    std::optional<batch_failure> doubt = listed ? std::nullopt : std::optional{listed.error()};
    for (const value& batch : ended) {
      const batch_outcome<bool> is_ours = bears(wanted.token, batch);
      if (is_ours.value_or(false)) {
        return batch["id"].text();
      }
      if (!is_ours && is_ours.error().kind != batch_failure::absent) {
        doubt = is_ours.error();
      }
    }
    if (doubt) {
      return tl::unexpected{*doubt};
    }
    if (one_is_open) {
      return std::nullopt;
    }
    return batch_fails(batch_failure::absent, "the provider lists no such batch");
  }

private:
  batch_outcome<bool> bears(const std::string& token, const value& batch) {
    const std::pair pair{token, batch["id"].text()};
    if (const std::lock_guard lock{mutex_}; disproved_.contains(pair)) {
      return false;
    }
    return results_of(token, batch).map([&](const result_lines& lines) {
      if (!lines.has_own_lines()) {
        const std::lock_guard lock{mutex_};
        disproved_.insert(pair);
      }
      return lines.has_own_lines();
    });
  }

  [[nodiscard]] std::string path_of(const std::string& id) const override {
    return std::string{batches_path} + "/" + url_escaped(id);
  }

  batch_outcome<std::string> upload(const std::string&, temporary_file&) const override { return {}; }

  batch_outcome<std::string> submit(const std::string&, temporary_file& lines,
                                    const std::string&) const override {
    return client().create(client().url(batches_path), {.method = "POST", .file = &lines});
  }

  [[nodiscard]] std::optional<batch_state> read_state(const value& batch) const override {
    const std::string& status = batch["processing_status"].text();
    if (status.empty()) {
      return std::nullopt;
    }
    return batch_state{.object = batch,
                       .progress = {has_ended(batch), count_of(batch, {"succeeded", "errored"})},
                       .is_cancelling = status == "canceling"};
  }

  batch_outcome<void> fetch_results(const value& batch, result_lines& lines) const override {
    const std::string usual = client().url(path_of(batch["id"].text()) + "/results");
    const std::string& stated = batch["results_url"].text();
    if (is_same_origin(stated, usual)) {
      return fetch(stated, ended_lines(batch), lines);
    }
    // A gateway passes on Anthropic's own address, where its key must not go. So it is asked itself, and the
    // other address only then, in case that needs no key.
    batch_outcome<void> fetched = fetch(usual, ended_lines(batch), lines);
    if (!fetched && fetched.error().kind == batch_failure::absent && !host_of(stated).empty()) {
      return fetch(stated, ended_lines(batch), lines);
    }
    return fetched;
  }

  [[nodiscard]] std::optional<line_reply> read_line(const value& line) const override {
    const value& result = line["result"];
    const std::string& type = result["type"].text();
    if (type == "succeeded") {
      return line_reply{200, result["message"]};
    }
    if (type == "errored") {
      const value& error = result["error"]["error"].truthy() ? result["error"]["error"] : result["error"];
      return line_reply{status_of(error["type"].text()), value_map{{"error", error}}};
    }
    return type == "canceled" || type == "expired" ? std::optional{line_reply{}} : std::nullopt;
  }

  batch_outcome<void> remove(const std::string&, const value& batch) const override {
    if (!batch["id"].truthy()) {
      return {};
    }
    return unless_absent(client().ask(client().url(path_of(batch["id"].text())), {.method = "DELETE"}));
  }

  std::mutex mutex_;
  /// Tokens and batches. A search is repeated for hours, and need not download the same results each time.
  std::set<std::pair<std::string, std::string>> disproved_;
};

}  // namespace

std::unique_ptr<batch_api> make_anthropic_batches(live_backend live) {
  return std::make_unique<anthropic_batches>(std::move(live));
}

}  // namespace mkfan
