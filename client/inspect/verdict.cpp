#include "client/inspect/verdict.hpp"

#include "client/inspect/summary.hpp"

namespace mkfan {

run_verdict verdict_on(const outcome& ended, const run_reader& reader) {
  if (ended.status != run_status::done) {
    return ended.status == run_status::halt   ? run_verdict::halted
           : ended.error == interrupted_error ? run_verdict::interrupted
                                              : run_verdict::suspended;
  }
  const pb::Head& head = reader.head();
  const bool tolerated = head.limits().has_max_failures() || head.limits().has_max_failure_percent() ||
                         !head.options().rules().guards();
  const bool has_failed = reader.state().failures() > 0 || reader.state().totals().top_failed() > 0;
  return has_failed && !tolerated ? run_verdict::failed_branches : run_verdict::ok;
}

std::vector<std::string> closing_warnings(const run_reader& reader) {
  std::vector<std::string> warnings = warnings_of(reader.state());
  const auto gathered = warnings.begin() + reader.head().manifest().warnings_size();
  warnings.erase(
      std::remove_if(warnings.begin(), gathered,
                     [](const std::string& each) { return each.find("--limit") == std::string::npos; }),
      gathered);
  return warnings;
}

}  // namespace mkfan
