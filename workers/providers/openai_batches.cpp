#include <set>

#include "runtime/value/json.hpp"
#include "workers/providers/remote_batches.hpp"

namespace mkfan {
namespace {

constexpr const char* token_label = "mkfan_token";

std::string upload_name(const std::string& token) {
  return "mkfan-" + token + ".jsonl";
}

std::optional<wall_time> time_in(const value& seconds) {
  constexpr std::int64_t latest = 1LL << 33;  // What the clock's type can hold.
  const std::int64_t count = seconds.integer_or(0);
  return count > 0 && count < latest ? std::optional{wall_time{std::chrono::seconds{count}}} : std::nullopt;
}

std::optional<wall_time> created_in_seconds(const value& object) {
  return time_in(object["created_at"]);
}

std::uint64_t count_of(const value& batch, std::string_view kind) {
  return static_cast<std::uint64_t>(token_count(batch["request_counts"][kind]));
}

/// A batch can be said to have ended a little before its file is named.
tl::unexpected<batch_failure> lacks_output(const value& batch) {
  constexpr std::chrono::hours longest_lag{2};
  const wall_time now = std::chrono::system_clock::now();
  const wall_time ended = time_in(batch[batch["status"].text() + "_at"]).value_or(now);
  return batch_fails(now - ended > longest_lag ? batch_failure::absent : batch_failure::passing,
                     "the batch has finished lines, and no file of results");
}

class openai_batches final : public remote_batches {
public:
  explicit openai_batches(live_backend live)
      : remote_batches{std::move(live),
                       {.before_body = R"("method":"POST","url":"/v1/chat/completions","body":)",
                        .separator = "\n",
                        .closing = "\n"}} {}

  [[nodiscard]] batch_size most() const override { return {.lines = 50'000, .bytes = 200'000'000}; }

  batch_outcome<std::optional<std::string>> find(const batch_search& wanted) override {
    std::string id;
    const batch_outcome<void> listed =
        search({client().url("/batches"), "limit=100", "after", created_in_seconds}, wanted,
               [&](const value& batch) {
                 if (id.empty() && batch["metadata"][token_label].text() == wanted.token) {
                   id = batch["id"].text();
                 }
               });
    if (!id.empty()) {
      return id;
    }
    return listed ? batch_fails(batch_failure::absent, "the provider lists no such batch")
                  : tl::unexpected{listed.error()};
  }

private:
  [[nodiscard]] std::string path_of(const std::string& id) const override {
    return "/batches/" + url_escaped(id);
  }

  [[nodiscard]] std::string file_url(const std::string& id, const char* part = "") const {
    return client().url("/files/" + url_escaped(id) + part);
  }

  batch_outcome<std::string> upload(const std::string& token, temporary_file& lines) const override {
    batch_outcome<std::string> id =
        client().create(client().url("/files"), {.method = "POST",
                                                 .file = &lines,
                                                 .file_name = upload_name(token),
                                                 .fields = {{"purpose", "batch"}}});
    if (!id && id.error().kind == batch_failure::unknown) {  // A second copy is free, and is found by name.
      id.error().kind = batch_failure::passing;
    }
    return id;
  }

  batch_outcome<std::string> submit(const std::string& token, temporary_file&,
                                    const std::string& uploaded) const override {
    const value_map batch{{"input_file_id", uploaded},
                          {"endpoint", "/v1/chat/completions"},
                          {"completion_window", "24h"},
                          {"metadata", value_map{{token_label, token}}}};
    return client().create(client().url("/batches"), {.method = "POST", .body = to_json(batch)});
  }

  [[nodiscard]] std::optional<batch_state> read_state(const value& batch) const override {
    const std::string& status = batch["status"].text();
    if (status.empty()) {
      return std::nullopt;
    }
    const bool has_ended =
        status == "completed" || status == "failed" || status == "expired" || status == "cancelled";
    batch_state state{.object = batch,
                      .progress = {has_ended, count_of(batch, "completed") + count_of(batch, "failed")},
                      .is_cancelling = status == "cancelling"};
    if (status == "failed" && !batch["output_file_id"].truthy()) {
      state.rejection = rejection_of(batch);
    }
    return state;
  }

  [[nodiscard]] batch_failure rejection_of(const value& batch) const {
    const value_list& errors = batch["errors"]["data"].items();
    const provider_error error =
        read_error(400, errors.empty() ? value{} : errors.front(), "no cause is given");
    const std::optional<std::int64_t> limit = read_queue_limit(error);
    return {.kind = limit ? batch_failure::passing : batch_failure::lasting,
            .what = "the provider turned the batch away: " + client().quote(error.message),
            .queue_limit = limit};
  }

  batch_outcome<void> fetch_results(const value& batch, result_lines& lines) const override {
    const std::uint64_t billed = count_of(batch, "completed");
    if (const std::string& output = batch["output_file_id"].text(); !output.empty()) {
      if (batch_outcome<void> fetched = fetch(file_url(output, "/content"), billed, lines); !fetched) {
        return fetched;
      }
    } else if (billed > 0) {
      return lacks_output(batch);
    }
    // Failed lines are not billed, so the loss of their file is no reason to lose the others.
    if (const std::string& errors = batch["error_file_id"].text(); !errors.empty()) {
      return unless_absent(fetch(file_url(errors, "/content"), 0, lines).map([] { return value{}; }));
    }
    return {};
  }

  [[nodiscard]] std::optional<line_reply> read_line(const value& line) const override {
    const value& response = line["response"];
    const std::int64_t status = response["status_code"].integer_or(0);
    const value& error = line["error"].truthy() ? line["error"] : response["body"]["error"];
    const std::string& code = error["code"].text();
    if (code == "batch_expired" || code == "batch_cancelled") {
      return line_reply{};
    }
    const bool has_status = status >= 200 && status < 600;
    if (has_status && response["body"].truthy()) {
      return line_reply{static_cast<int>(status), response["body"]};
    }
    if (!error.truthy() && !has_status) {
      return std::nullopt;
    }
    const int likely_status = code.starts_with("invalid") ? 400 : 500;
    return line_reply{has_status ? static_cast<int>(status) : likely_status, value_map{{"error", error}}};
  }

  batch_outcome<void> remove(const std::string& token, const value& batch) const override {
    std::set<std::string> files{batch["input_file_id"].text(), batch["output_file_id"].text(),
                                batch["error_file_id"].text()};
    const batch_outcome<void> listed =
        client().list({client().url("/files"), "purpose=batch&limit=1000", "after", created_in_seconds}, {},
                      [&](const value& file) {
                        if (file["filename"].text() == upload_name(token)) {
                          files.insert(file["id"].text());
                        }
                      });
    files.erase("");
    batch_outcome<void> outcome;
    if (!listed && listed.error().kind == batch_failure::passing) {  // Some providers list no files.
      outcome = listed;
    }
    for (const std::string& file : files) {
      if (batch_outcome<void> deleted = unless_absent(client().ask(file_url(file), {.method = "DELETE"}));
          !deleted) {
        outcome = std::move(deleted);
      }
    }
    return outcome;
  }
};

}  // namespace

std::unique_ptr<batch_api> make_openai_batches(live_backend live) {
  return std::make_unique<openai_batches>(std::move(live));
}

}  // namespace mkfan
