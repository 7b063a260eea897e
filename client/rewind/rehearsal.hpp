#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

struct rehearsed_calls {
  std::uint64_t all = 0;
  std::uint64_t later = 0;    ///< Those that come after a group which is redone in part.
  std::int64_t nano_usd = 0;  ///< Each at the charge of its precedent,
  double unpriced = 0;        ///< but for this many, which have none.
};

/// Runs the interpreter on a rewind's seeds as a cluster would, but in one thread, and counts the requests
/// that find no spare. Its time grows with the tasks that are not kept. `root` is the planned top group.
///
/// It puts the lists that it makes into `blobs`, from which `reader` must read.
[[nodiscard]] rehearsed_calls rehearse(run_reader& reader, const std::shared_ptr<blob_store>& blobs,
                                       const pb::Group& root, const pb::Limits& limits);

}  // namespace mkfan
