#pragma once

#include <map>
#include <mutex>

#include "base/files/temporary_file.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// One run's blobs, with all that is put kept in a temporary file in place of the store.
class scratch_blobs final : public blob_store {
public:
  explicit scratch_blobs(std::shared_ptr<blob_store> stored) : stored_{std::move(stored)} {}

  void put(const std::string& run, const std::string& hash, std::string_view bytes) override;
  [[nodiscard]] std::string get(const std::string& run, const std::string& hash) override;
  /// Only what was put.
  void remove(const std::string& run) override;

private:
  struct place {
    std::uint64_t offset = 0;
    std::size_t size = 0;
  };

  std::shared_ptr<blob_store> stored_;
  std::mutex mutex_;
  std::optional<temporary_file> file_;  ///< A small run needs none.
  std::map<std::string, place> places_;
};

}  // namespace mkfan
