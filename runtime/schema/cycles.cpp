#include "runtime/schema/cycles.hpp"

#include <unordered_map>

namespace mkfan::schema {

const rule* find_cycle(const std::vector<edge>& edges) {
  struct node {
    std::vector<const rule*> untried;
    bool on_trail = false;
  };
  std::unordered_map<const rule*, node> nodes;
  for (const edge& each : edges) {
    nodes[each.from].untried.push_back(each.to);
  }
  // Depth first, without recursion: a chain of references may be as long as the file.
  for (const edge& start : edges) {
    for (std::vector<const rule*> trail{start.from}; !trail.empty();) {
      node& last = nodes[trail.back()];
      last.on_trail = !last.untried.empty();
      if (!last.on_trail) {
        trail.pop_back();
        continue;
      }
      trail.push_back(last.untried.back());
      last.untried.pop_back();
      if (nodes[trail.back()].on_trail) {
        return trail.back();
      }
    }
  }
  return nullptr;
}

}  // namespace mkfan::schema
