#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "workers/providers/batch_client.hpp"
#include "workers/providers/result_lines.hpp"

namespace mkfan {

/// The batch API that goes with the backend's dialect. Null for a provider that is not taken to have one.
[[nodiscard]] std::unique_ptr<batch_api> make_remote_batches(live_backend live);
[[nodiscard]] std::unique_ptr<batch_api> make_openai_batches(live_backend live);
[[nodiscard]] std::unique_ptr<batch_api> make_anthropic_batches(live_backend live);

/// What the batch APIs have in common: a line holds a live call's request, and its result a live reply.
class remote_batches : public batch_api {
public:
  /// How the lines of a batch are laid out.
  struct layout {
    std::string_view opening;
    std::string_view before_body;  ///< In a line's object, after its id.
    std::string_view separator;
    std::string_view closing;
  };

  remote_batches(live_backend live, layout lines) : client_{std::move(live)}, layout_{lines} {}

  [[nodiscard]] std::uint64_t line_bytes(const model_call& call) final;
  [[nodiscard]] std::unique_ptr<batch_draft> draft(const std::string& token) final;
  [[nodiscard]] batch_outcome<batch_progress> poll(const std::string& id) final;
  [[nodiscard]] batch_outcome<void> cancel(const std::string& id) final;
  [[nodiscard]] batch_outcome<std::unique_ptr<batch_results>> download(const std::string& token,
                                                                       const std::string& id) final;
  [[nodiscard]] batch_outcome<void> discard(const std::string& token, const std::string& id) final;

protected:
  /// The provider's object for a batch, and what it says.
  struct batch_state {
    value object;
    batch_progress progress;
    bool is_cancelling = false;
    std::optional<batch_failure> rejection;
  };

  /// The reply that a result stands for. A status of 0 is a line that was never tried.
  struct line_reply {
    int status = 0;
    value body;
  };

  [[nodiscard]] const batch_client& client() const { return client_; }
  [[nodiscard]] batch_outcome<batch_state> retrieve(const std::string& id) const;
  /// @pre The batch has ended.
  [[nodiscard]] batch_outcome<result_lines> results_of(const std::string& token, const value& batch) const;
  /// Adds a file of at least `least_lines` to `lines`.
  [[nodiscard]] batch_outcome<void> fetch(const std::string& url, std::uint64_t least_lines,
                                          result_lines& lines) const;
  /// `batch_client::list`, for a search: without a listing, nothing is known to be absent.
  [[nodiscard]] batch_outcome<void> search(const batch_client::listing& source, const batch_search& wanted,
                                           const std::function<void(const value&)>& show) const;

private:
  class file_draft;
  class file_results;

  /// The path of a batch under `base_url`.
  [[nodiscard]] virtual std::string path_of(const std::string& id) const = 0;
  /// Gives what `submit` needs to know of the upload.
  [[nodiscard]] virtual batch_outcome<std::string> upload(const std::string& token,
                                                          temporary_file& lines) const = 0;
  [[nodiscard]] virtual batch_outcome<std::string> submit(const std::string& token, temporary_file& lines,
                                                          const std::string& uploaded) const = 0;
  /// Nothing for an object that is no batch.
  [[nodiscard]] virtual std::optional<batch_state> read_state(const value& batch) const = 0;
  [[nodiscard]] virtual batch_outcome<void> fetch_results(const value& batch, result_lines& lines) const = 0;
  /// Nothing for a line that is damaged.
  [[nodiscard]] virtual std::optional<line_reply> read_line(const value& line) const = 0;
  /// `batch` has ended, or is null.
  [[nodiscard]] virtual batch_outcome<void> remove(const std::string& token, const value& batch) const = 0;

  [[nodiscard]] std::string line_for(std::string_view id, const model_call& call,
                                     const model_history& history) const;
  [[nodiscard]] model_history history_for(const model_call& call) const;

  const batch_client client_;
  const layout layout_;
  std::mutex mutex_;
  /// By token, what was known of the model when a batch was drafted. Its complaints are about the fields
  /// that were sent then, which the first of them changes.
  std::map<std::string, model_history> drafted_with_;
};

}  // namespace mkfan
