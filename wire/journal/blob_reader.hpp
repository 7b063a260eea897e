#pragma once

#include "wire/codec/content.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// Reads a run's content straight from the store, waiting for it. Not for actors. Thread-safe.
class blob_reader : public content_reader {
public:
  /// Decoded, a list of short values takes ten times its stored size.
  static constexpr std::size_t cache_bytes = 1U << 20;

  blob_reader(std::shared_ptr<blob_store> blobs, std::string run)
      : blobs_{std::move(blobs)}, run_{std::move(run)} {}

private:
  content_ref find(const std::string& hash) override {
    const content_ref cached = cache_.find(hash);
    return cached ? cached : cache_.add(hash, blobs_->get(run_, hash));
  }

  std::shared_ptr<blob_store> blobs_;
  std::string run_;
  content_cache cache_{cache_bytes};
};

}  // namespace mkfan
