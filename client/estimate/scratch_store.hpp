#pragma once

#include "client/store/run_store.hpp"

namespace mkfan {

/// A local store in a private temporary folder, which goes when this does.
class scratch_store {
public:
  scratch_store();

  [[nodiscard]] const run_store& get() const { return store_; }

private:
  struct folder {
    folder();
    folder(const folder&) = delete;
    folder& operator=(const folder&) = delete;
    ~folder();

    std::string path;
  };

  folder folder_;  ///< First, so that the store is closed before its files are removed.
  run_store store_;
};

}  // namespace mkfan
