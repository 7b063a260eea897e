#include "runtime/schema/fault.hpp"

#include <algorithm>

#include "base/limits.hpp"

namespace mkfan::schema {

undecided too_slow(const std::string& against) {
  return {"takes too long to check against " + against + "; make it shorter or plainer"};
}

undecided too_deep() {
  return {"is nested too deeply to check against this schema"};
}

fault_ptr make_fault(breach kind, const rule& broken, const value& content, std::size_t number,
                     std::vector<fault_ptr> causes) {
  std::size_t height = 0;
  for (const fault_ptr& cause : causes) {
    height = std::max(height, cause->height + 1);
  }
  if (height > limits::schema_depth) {
    throw too_deep();
  }
  return std::make_shared<const fault>(fault{kind, &broken, content, number, std::move(causes), height});
}

std::string step_to(const value& whole, std::size_t position) {
  return whole.is_list() ? "[" + std::to_string(position) + "]"
                         : "." + (whole.entries().begin() + static_cast<std::ptrdiff_t>(position))->first;
}

}  // namespace mkfan::schema
