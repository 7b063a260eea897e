#pragma once

#include <functional>

#include "runtime/interpreter/plan.hpp"
#include "wire/codec/values.hpp"

namespace mkfan {

/// One blob, decoded at most once however many tasks read it. Thread-safe.
class stored_content;
using content_ref = std::shared_ptr<stored_content>;
[[nodiscard]] content_ref make_content(std::string bytes);

/// Reads a run's chunks, programs and plans, wherever `find` gets the blobs from.
class content_reader : public content_source {
public:
  [[nodiscard]] value load(const std::string& hash) final;
  [[nodiscard]] std::shared_ptr<const program> load_program(const std::string& hash) final;
  [[nodiscard]] std::shared_ptr<const plan> load_plan(const pb::Payload& payload);
  [[nodiscard]] std::shared_ptr<const plan> load_plan(const content_ref& encoded);
  [[nodiscard]] value load_value(const pb::Payload& payload);
  [[nodiscard]] std::string load_bytes(const pb::Payload& payload);
  /// A blob as it is, with no copy.
  [[nodiscard]] std::shared_ptr<const std::string> share_bytes(const std::string& hash);

private:
  /// Waits for the blob, or throws `missing_chunk`.
  [[nodiscard]] virtual content_ref find(const std::string& hash) = 0;
};

/// The most recently used blobs, up to a size. Thread-safe.
class content_cache {
public:
  explicit content_cache(std::size_t byte_limit);
  ~content_cache();

  /// Null when it is not there.
  [[nodiscard]] content_ref find(const std::string& key);
  /// Returns the content that the cache holds for `key`, which is an earlier one if there was any.
  content_ref add(const std::string& key, std::string bytes);

private:
  struct entries;
  std::unique_ptr<entries> entries_;
};

}  // namespace mkfan
