#pragma once

#include "runtime/value/list_store.hpp"
#include "wire/journal/blob_reader.hpp"

namespace mkfan {

/// A run's lists in its blob store. A grouping spills to a temporary file. Not for actors.
class stored_lists final : public list_store {
public:
  stored_lists(std::shared_ptr<blob_store> blobs, std::string run)
      : blobs_{std::move(blobs)}, run_{std::move(run)} {}

  [[nodiscard]] value load(const std::string& hash) override { return reader_.load(hash); }
  [[nodiscard]] std::unique_ptr<list_builder> new_list() override;
  [[nodiscard]] std::unique_ptr<grouping> new_grouping() override;

private:
  std::shared_ptr<blob_store> blobs_;
  std::string run_;
  blob_reader reader_{blobs_, run_};
};

}  // namespace mkfan
