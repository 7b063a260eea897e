#pragma once

#include "base/files/temporary_folder.hpp"
#include "client/store/run_store.hpp"
#include "conformance/format/setup.hpp"

namespace mkfan {

/// Runs scripted cases as real runs, through the supervisor, the journal and the workers, and removes each.
class case_runner {
public:
  /// Without a cluster, it uses a node and a store of its own.
  /// @throws input_error when the cluster has no worker.
  explicit case_runner(std::optional<run_store> cluster);
  ~case_runner();

  /// Where the run departs from what the case expects.
  [[nodiscard]] std::vector<mismatch> run(const scripted_case& scripted);

private:
  [[nodiscard]] std::vector<mismatch> run(const scripted_case& scripted, const plan& top);
  void wait_for(const std::string& run);

  std::optional<temporary_folder> folder_;
  run_store store_;
  std::unique_ptr<class node> node_;
};

}  // namespace mkfan
