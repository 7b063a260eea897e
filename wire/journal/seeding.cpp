#include "wire/journal/seeding.hpp"

#include <algorithm>

#include "wire/codec/values.hpp"

namespace mkfan {

void add_seeds(const pb::Started& parent, pb::Group& opened) {
  const auto has_lists = [&](const pb::Reopening& each) {
    return !each.items().empty() && !opened.items().empty();
  };
  const auto fits = [&](const pb::Reopening& each) {
    return each.label() == opened.label() && (each.width() == opened.width() || has_lists(each));
  };
  if (fits(parent.next())) {
    *opened.mutable_seeds() = parent.next().seeds();
  } else if (const auto later = std::find_if(parent.later().begin(), parent.later().end(), fits);
             later != parent.later().end()) {
    *opened.mutable_seeds() = later->seeds();
    if (has_lists(*later) && digest_of(later->items()) != digest_of(opened.items())) {
      *opened.mutable_seed_items() = later->items();
    }
  }
}

bool may_join_a_pack(const pb::Started& past) {
  return past.history().ByteSizeLong() == 0 && past.spares().empty() && past.later().empty() &&
         !past.has_next() && !past.has_pack() && !past.fresh() && !past.goes_alone() && !past.goes_live() &&
         past.losses() == 0;
}

}  // namespace mkfan
