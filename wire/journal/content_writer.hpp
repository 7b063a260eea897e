#pragma once

#include "wire/codec/values.hpp"
#include "wire/ports/ports.hpp"

namespace mkfan {

/// Stores a run's content before the journal names it, waiting for the store. Not for actors.
class content_writer {
public:
  content_writer(std::shared_ptr<blob_store> store, std::string run)
      : store_{std::move(store)}, run_{std::move(run)} {}

  /// Add to these, then `flush`.
  [[nodiscard]] blob_set& blobs() { return pending_; }
  void flush();
  /// Returns the hash that `run_rules` names it by.
  [[nodiscard]] std::string store(const pb::Program& code);

private:
  std::shared_ptr<blob_store> store_;
  std::string run_;
  blob_set pending_;
};

}  // namespace mkfan
