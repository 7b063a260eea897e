#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <tl/expected.hpp>
#include <vector>

#include "runtime/interpreter/calls.hpp"

/// A provider's batch API. Unlike a backend's, these methods block, so actors call them from I/O threads.
/// Each makes one attempt, and holds no more than a line's text in memory.
namespace mkfan {

struct batch_failure {
  enum {
    passing,  ///< Nothing has changed at the provider, and trying again may help.
    lasting,  ///< Nothing has changed, and it will not: a rejected key, no such API, a full disk.
    absent,   ///< The provider does not know the batch, or no longer has its results.
    unknown,  ///< Only of `create`: the batch may exist.
  } kind = passing;
  std::string what;  ///< One line, with no key in it.
  /// Set if the batch was turned away for the tokens or requests that are queued: the limit in tokens, or 0.
  std::optional<std::int64_t> queue_limit;
};

template <class T>
using batch_outcome = tl::expected<T, batch_failure>;

/// Of one batch. Its bytes are those of its lines.
struct batch_size {
  std::uint64_t lines = 0;
  std::uint64_t bytes = 0;
};

/// A batch that does not exist yet. Its lines are in a temporary file, which goes with it.
class batch_draft {
public:
  virtual ~batch_draft() = default;

  /// All calls go to one model. Lines count from 0, and their ids hold the token and that number.
  /// @throws std::system_error
  virtual void add(const model_call& call) = 0;
  /// Does all that comes before `create`, none of which is billed.
  [[nodiscard]] virtual batch_outcome<void> upload() = 0;
  /// Gives the provider's id. No provider makes this idempotent.
  [[nodiscard]] virtual batch_outcome<std::string> create() = 0;
};

/// What is known of a batch whose creation had no answer.
struct batch_search {
  std::string token;
  std::uint64_t lines = 0;
  std::int64_t not_before_ms = 0;   ///< Unix time, by the searcher's clock.
  std::vector<std::string> others;  ///< The ids of batches that are known not to be it.
};

struct batch_progress {
  bool has_ended = false;
  std::uint64_t finished = 0;  ///< Lines.
};

/// The lines of a batch that has ended, in a temporary file.
class batch_results {
public:
  virtual ~batch_results() = default;

  /// Set if the provider turned the whole batch away.
  [[nodiscard]] virtual std::optional<batch_failure> rejection() const = 0;
  /// As a live attempt at `call` would be classified, with `adjusted` remembered as a live one's is.
  /// Nothing for a line that was never tried: it is missing, has expired or was cancelled.
  [[nodiscard]] virtual std::optional<call_result> read(std::uint64_t line, const model_call& call) = 0;
};

class batch_api {
public:
  virtual ~batch_api() = default;

  /// These two do not block. The second is never too low, and needs only the size of a picture's bytes.
  [[nodiscard]] virtual batch_size most() const = 0;
  [[nodiscard]] virtual std::uint64_t line_bytes(const model_call& call) = 0;

  /// `token` is 16 hexadecimal digits, and names the batch in all that is stored at the provider.
  /// @throws std::system_error
  [[nodiscard]] virtual std::unique_ptr<batch_draft> draft(const std::string& token) = 0;
  /// The batch's id; nothing while one that cannot be told from it has not ended; `absent` if there is none.
  [[nodiscard]] virtual batch_outcome<std::optional<std::string>> find(const batch_search& wanted) = 0;
  [[nodiscard]] virtual batch_outcome<batch_progress> poll(const std::string& id) = 0;
  /// Succeeds for a batch that has ended, or is being cancelled already.
  [[nodiscard]] virtual batch_outcome<void> cancel(const std::string& id) = 0;
  /// @pre The batch has ended.
  [[nodiscard]] virtual batch_outcome<std::unique_ptr<batch_results>> download(const std::string& token,
                                                                               const std::string& id) = 0;
  /// Deletes all that the provider keeps under the token, also the upload of a draft that was abandoned.
  /// `id` is empty for a batch that was never made. What is gone already counts as deleted.
  [[nodiscard]] virtual batch_outcome<void> discard(const std::string& token, const std::string& id) = 0;
};

}  // namespace mkfan
