#pragma once

#include <tl/expected.hpp>

#include <mutex>

#include "actors/node/io_queue.hpp"
#include "wire/codec/content.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// Brings blobs into a node's cache. However many branches ask for one at once, it crosses the network once.
class content_fetcher {
public:
  struct failure {
    std::string what;
    bool is_fault = false;  ///< A bug or a lack of memory, and not a failure of the store.
  };
  using result = tl::expected<content_ref, failure>;

  content_fetcher(std::shared_ptr<blob_store> blobs, io_queue& io) : blobs_{std::move(blobs)}, io_{io} {}

  [[nodiscard]] content_cache& cache() { return cache_; }
  /// `done` runs on any thread.
  void fetch(const std::string& run, const std::string& hash, std::function<void(const result&)> done);

private:
  static constexpr std::size_t cache_bytes = 8U << 20;

  void deliver(const std::string& key, const result& found);

  std::shared_ptr<blob_store> blobs_;
  io_queue& io_;
  content_cache cache_{cache_bytes};
  std::mutex mutex_;
  std::multimap<std::string, std::function<void(const result&)>> waiting_;
};

}  // namespace mkfan
