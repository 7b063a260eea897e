#include "client/estimate/demand.hpp"

#include <algorithm>

namespace mkfan {

demand operator+(demand first, const demand& second) {
  for (const auto field : demand_fields) {
    first.*field += second.*field;
  }
  return first;
}

demand operator*(demand each, double times) {
  for (const auto field : demand_fields) {
    each.*field *= times;
  }
  return each;
}

demand extreme(bound end, demand one, const demand& other) {
  for (const auto field : demand_fields) {
    one.*field = end == bound::low ? std::min(one.*field, other.*field) : std::max(one.*field, other.*field);
  }
  return one;
}

}  // namespace mkfan
