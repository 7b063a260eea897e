#include "wire/journal/replay.hpp"

#include <fmt/format.h>

#include "wire/codec/envelope.hpp"
#include "wire/codec/values.hpp"
#include "wire/ports/store_format.hpp"

namespace mkfan {
namespace {

store_error damaged(const std::string& run, position at, const malformed& cause) {
  return store_error{fmt::format("entry {} of run '{}' is damaged: {}", at, run, cause.what())};
}

void take_times(stored_run& run, const pb::Entry& entry) {
  run.updated_ms = entry.time_ms();
  // Where no running time was stored, the run's age is the nearest thing.
  run.running_ms = entry.has_running_ms() ? entry.running_ms()
                                          : entry.time_ms() - run.state.head().manifest().created_ms();
}

}  // namespace

void set_header(pb::Entry& entry, const entry_header& header) {
  entry.set_format(journal_format);
  entry.set_time_ms(to_ms(header.time));
  entry.set_epoch(header.epoch);
  entry.set_ended(header.ended);
  entry.set_snapshot_at(header.snapshot_at);
  entry.set_running_ms(header.running_ms);
}

pb::Entry decode_entry(const std::string& run, position at, std::string_view entry) {
  try {
    auto decoded = parse<pb::Entry>(entry);
    if (decoded.format() > journal_format) {
      throw newer_format_error{
          fmt::format("run '{}' has journal format {}, and this mkfan reads format {}: upgrade mkfan", run,
                      decoded.format(), journal_format)};
    }
    return decoded;
  } catch (const malformed& cause) {
    throw damaged(run, at, cause);
  }
}

stored_run load_run(journal& journals, const std::string& id) {
  stored_run run{.id = id};
  const position last = journals.last(id);
  if (last == 0) {
    return run;
  }
  journals.read(id, last, last, [&](position at, std::string_view entry) {
    run.snapshot_at = decode_entry(id, at, entry).snapshot_at();
  });
  if (run.snapshot_at != 0) {
    journals.read(id, run.snapshot_at, run.snapshot_at, [&](position at, std::string_view entry) {
      pb::Entry decoded = decode_entry(id, at, entry);
      run.state = run_state{std::move(*decoded.mutable_snapshot())};
      take_times(run, decoded);
      run.last = at;
    });
  }
  catch_up(journals, run, last);
  return run;
}

void catch_up(journal& journals, stored_run& run, position last, const entry_observer& observe) {
  if (last <= run.last) {
    return;
  }
  journals.read(run.id, run.last + 1, last, [&](position at, std::string_view entry) {
    pb::Entry decoded = decode_entry(run.id, at, entry);
    if (observe) {
      observe(decoded, run.state);
    }
    apply_entry(run, std::move(decoded), entry.size());
  });
}

void apply_entry(stored_run& run, pb::Entry entry, std::size_t bytes) {
  ++run.last;
  try {
    for (pb::Record& record : *entry.mutable_records()) {
      run.state.apply(std::move(record), run.last);
    }
  } catch (const malformed& cause) {
    throw damaged(run.id, run.last, cause);
  }
  run.snapshot_at = entry.snapshot_at();
  run.bytes_since_snapshot = entry.has_snapshot() ? 0 : run.bytes_since_snapshot + bytes;
  take_times(run, entry);
}

}  // namespace mkfan
