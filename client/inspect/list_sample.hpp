#pragma once

#include <map>
#include <queue>

#include "runtime/value/value.hpp"
#include "wire/ports/ports.hpp"
#include "wire/proto/journal.pb.h"

namespace mkfan {

/// Draws `size` rows of a list whose length is not yet known: those whose places hash lowest. So lists of one
/// length give the same places, and a larger sample holds the smaller. Stored runs rely on its choices.
class reservoir {
public:
  reservoir(std::uint64_t size, std::uint64_t seed) : size_{size}, seed_{seed} {}

  /// Meets the next row. True if it is drawn, until a later one pushes it out.
  bool offer();
  [[nodiscard]] std::uint64_t offered() const { return offered_; }
  /// In order, counting from 0.
  [[nodiscard]] std::vector<std::uint64_t> places() &&;

private:
  std::uint64_t size_;
  std::uint64_t seed_;
  std::uint64_t offered_ = 0;
  std::priority_queue<std::pair<std::uint64_t, std::uint64_t>> drawn_;  ///< A hash and its place.
};

/// How a run's lists were sampled. The key-value store has it as `sample.ID.DIGEST`, with the digest of the
/// run's work, so a submission that loses the id to another changes nothing.
struct list_sample {
  std::uint64_t size = 0;
  std::uint64_t seed = 0;
  std::map<std::string, std::uint64_t> lengths;  ///< Of the lists that lost rows, by key.

  /// `{size, seed, of}`
  [[nodiscard]] value document() const;
  /// Where in its input each row of `fan_out` stood. Empty if those rows are not the sample's.
  [[nodiscard]] std::vector<std::uint64_t> places(const pb::Group& fan_out,
                                                  const pb::Manifest& manifest) const;
};

void keep_sample(key_value& keys, const std::string& run, const std::string& digest,
                 const list_sample& drawn);
[[nodiscard]] std::optional<list_sample> find_sample(key_value& keys, const pb::Manifest& manifest);
void forget_sample(key_value& keys, const std::string& run);

/// The input that `fan_out` runs over. Null if its list came from elsewhere.
[[nodiscard]] const pb::Manifest::Input* input_of(const pb::Group& fan_out, const pb::Manifest& manifest);

}  // namespace mkfan
