#include "client/quality/pair_tally.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "base/text.hpp"
#include "runtime/value/label.hpp"

namespace mkfan {
namespace {

constexpr std::size_t label_chars = 200;
constexpr std::size_t pairs_shown = 20;
constexpr std::size_t examples_kept = 3;

}  // namespace

label label::of(const value& content) {
  const std::string identity = content_hash(label_identity(content));
  const std::string whole = label_text(content);
  const std::string start{first_code_points(whole, label_chars)};
  // The hash tells apart long labels that begin alike.
  return {identity, start == whole ? whole : start + "… " + identity.substr(0, 8)};
}

void pair_tally::add(const label& from, const label& to, std::string branch) {
  const std::string key = from.identity + "/" + to.identity;
  if (!places_.contains(key)) {
    if (pairs_.size() == most_pairs) {
      is_partial_ = true;
      return;
    }
    places_.emplace(key, pairs_.size());
    pairs_.push_back({from, to});
  }
  label_pair& counted = pairs_[places_.at(key)];
  if (++counted.count <= examples_kept) {
    counted.examples.push_back(std::move(branch));
  }
}

std::vector<label_pair> pair_tally::commonest() const {
  std::vector<label_pair> sorted = pairs_;
  std::ranges::stable_sort(sorted, std::greater{}, &label_pair::count);
  sorted.resize(std::min(sorted.size(), pairs_shown));
  return sorted;
}

value pairs_document(const std::vector<label_pair>& pairs, const char* from, const char* to) {
  value_list listed;
  for (const label_pair& each : pairs) {
    listed.emplace_back(value_map{{from, each.from.document()},
                                  {to, each.to.document()},
                                  {"count", each.count},
                                  {"examples", value_list{each.examples.begin(), each.examples.end()}}});
  }
  return listed;
}

}  // namespace mkfan
