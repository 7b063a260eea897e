#include "client/store/run_cache.hpp"

#include "base/hash.hpp"
#include "base/os/clock.hpp"
#include "client/store/run_status.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr position entries_at_once = 64;
constexpr std::chrono::milliseconds time_for_history{300};

}  // namespace

run_cache::journal_mark run_cache::mark_at(const std::string& run, position at) const {
  journal_mark mark{at, 0};
  if (at != 0) {
    store_.ports().journals->read(run, at, at,
                                  [&](position, std::string_view entry) { mark.second = checksum(entry); });
  }
  return mark;
}

run_cache::journal_mark run_cache::mark_of(const std::string& run) const {
  return mark_at(run, is_valid_run_id(run) ? store_.ports().journals->last(run) : 0);
}

value run_cache::read(viewed_run& run, const reading& look) {
  // The mark is taken before the wait, so that all who wait for one load are served by it.
  const journal_mark mark = mark_of(run.id);
  const instant asked_at = clock_now();
  const std::lock_guard lock{run.mutex};
  if (!run.reader || (mark != run.mark && run.loaded_at <= asked_at)) {
    const instant began = clock_now();
    std::optional<run_reader> earlier = std::exchange(run.reader, std::nullopt);
    const bool has_grown = earlier && mark.first > run.mark.first && run.mark.first != 0 &&
                           mark_at(run.id, run.mark.first) == run.mark;
    run.reader.emplace(has_grown && earlier->refresh() ? *std::move(earlier) : store_.open(run.id));
    run.mark = mark;
    run.loaded_at = began;
  }
  return look(*run.reader);
}

value run_cache::read(const std::string& run, const reading& look) {
  return read(*viewed_.at(run), look);
}

value run_cache::map_of(const std::string& run, const std::string& group) {
  const std::shared_ptr<viewed_run> own = viewed_.at(run);
  return read(
      *own, [&](run_reader& reader) { return own->mapper.document(reader, group, store_.is_live(reader)); });
}

value run_cache::timeline_of(const std::string& run) {
  const std::shared_ptr<viewed_run> own = viewed_.at(run);
  std::uint64_t uid = 0;
  position last = 0;
  bool is_at_work = false;
  static_cast<void>(read(*own, [&](run_reader& reader) {
    is_at_work = store_.is_live(reader) && !reader.head().owner().empty() &&
                 !absentees_of(store_).has(reader.head().owner());
    uid = reader.head().manifest().uid();
    last = reader.run().last;
    return value{};
  }));
  // The time in the queue counts, so that viewers of a long journal do not pile up.
  const instant deadline = clock_now() + time_for_history;
  const std::lock_guard lock{own->history_mutex};
  if (std::exchange(own->history_uid, uid) != uid) {
    own->history = {};
    own->history_end = 0;
  }
  while (own->history_end < last && clock_now() < deadline) {
    store_.ports().journals->read(run, own->history_end + 1,
                                  std::min(last, own->history_end + entries_at_once),
                                  [&](position at, std::string_view entry) {
                                    own->history.add(decode_entry(run, at, entry));
                                    own->history_end = at;
                                  });
  }
  const bool complete = own->history_end >= last;
  value_map document =
      (is_at_work && complete ? own->history.until(to_ms(clock_now())) : own->history).document();
  document.set("complete", complete);
  return document;
}

}  // namespace mkfan
