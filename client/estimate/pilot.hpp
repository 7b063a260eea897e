#pragma once

#include <string>
#include <vector>

#include "client/estimate/demand.hpp"
#include "runtime/value/value.hpp"

/// From a few branches that really ran to the whole of their fan-out.
namespace mkfan {

struct pilot_branch {
  value item;
  value result;
  demand took;  ///< With its judges, repairs and sub-machines.
};

/// One visit to a fan-out that is inside no branch.
struct pilot_fan_out {
  std::string machine;
  std::string state;                   ///< As branch names have it: `map`, `map@2`.
  std::vector<pilot_branch> branches;  ///< Never empty.
};

struct sized_demand {
  double bytes = 0;  ///< Of what the state reads of the branch's item.
  demand took;
};

/// One end of what the average branch takes, out of `width` whose average size is `bytes`.
/// `possible_calls` is the same end for its calls, as found without the pilot. @pre `sample` is not empty.
[[nodiscard]] demand project_branch(bound end, const std::vector<sized_demand>& sample, double width,
                                    double bytes, double possible_calls);

}  // namespace mkfan
