#include "client/inspect/verdict.hpp"

#include "client/inspect/summary.hpp"
#include "wire/codec/tasks.hpp"

namespace mkfan {

run_verdict verdict_on(const outcome& ended, const run_reader& reader) {
  if (ended.status != run_status::done) {
    return ended.status == run_status::halt   ? run_verdict::halted
           : ended.error == interrupted_error ? run_verdict::interrupted
                                              : run_verdict::suspended;
  }
  const pb::Head& head = reader.head();
  const bool tolerated = head.limits().has_max_failures() || head.limits().has_max_failure_percent() ||
                         !decode_guards(head.options().rules()).has(guard::failed_branch_exit);
  const bool has_failed = reader.state().failures() > 0 || reader.state().totals().top_failed() > 0;
  return has_failed && !tolerated ? run_verdict::failed_branches : run_verdict::ok;
}

std::vector<std::string> closing_warnings(const run_reader& reader) {
  const pb::Manifest& start = reader.head().manifest();
  std::vector<std::string> warnings = warnings_of(reader.state());
  warnings.erase(warnings.begin(), warnings.begin() + start.warnings_size());
  warnings.insert(warnings.begin(), start.caveats().begin(), start.caveats().end());
  return warnings;
}

std::optional<std::int64_t> cacheable_percent(const run_reader& reader) {
  constexpr std::int64_t least_replies = 5;
  constexpr std::int64_t least_percent = 25;
  const pb::Usage billed = reader.state().money().billed();
  const std::int64_t percent =
      100 * billed.forgone_tokens() / std::max<std::int64_t>(1, billed.input_tokens());
  return !reader.head().limits().prefix_cache() && billed.replies() >= least_replies &&
                 percent >= least_percent
             ? std::optional{percent}
             : std::nullopt;
}

}  // namespace mkfan
