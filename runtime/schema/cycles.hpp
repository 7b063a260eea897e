#pragma once

#include <vector>

namespace mkfan::schema {

struct rule;

/// `from` applies `to` to a value, or to a part of it.
struct edge {
  const rule* from;
  const rule* to;
};

/// A rule that leads back to itself along `edges`, or null.
[[nodiscard]] const rule* find_cycle(const std::vector<edge>& edges);

}  // namespace mkfan::schema
