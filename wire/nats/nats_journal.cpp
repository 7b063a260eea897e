#include "wire/nats/nats_journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "wire/nats/packing.hpp"
#include "wire/nats/records.hpp"

namespace mkfan {
namespace {

constexpr const char* entry_item = "entry";
constexpr char entry_kind = 'E';  // The position, then a record.

using entry_visitor = std::function<void(position, std::string_view)>;

/// The condition that the stream still ends at `last_sequence`. Only the whole-stream check is atomic on a
/// replicated stream, and NATS 2.9 ignores it when it expects 0. So rivals for an empty stream share one
/// message id, which is atomic too, and the per-subject check stops those who come after that id is
/// forgotten.
nats_headers fence(std::uint64_t last_sequence) {
  if (last_sequence == 0) {
    return {{"Nats-Msg-Id", "first"}, {"Nats-Expected-Last-Subject-Sequence", "0"}};
  }
  return {{"Nats-Expected-Last-Sequence", std::to_string(last_sequence)}};
}

/// The number in "wrong last sequence: 7", or 0 for another reply.
std::uint64_t sequence_in(const api_reply& refusal) {
  const std::string& text = refusal.description();
  return std::strtoull(text.substr(text.rfind(' ') + 1).c_str(), nullptr, 10);
}

/// The journal of one run. An entry's sequence number is its position, until NATS 2.9 refuses a message
/// for an account's storage limit: that uses a number up. So each entry states its position as well.
class run_journal {
public:
  run_journal(jetstream& api, const std::string& run)
      : run_{run},
        entries_{stream::of_run(api, stream::keeps::every_message, "journal", run)},
        spill_{stream::of_run(api, stream::keeps::last_of_each_item, "spill", run)} {}

  [[nodiscard]] bool append(position at, std::string_view entry) const {
    const std::string message = pack(entry_kind, {at}, make_record(spill_, entry));
    const auto choice = at == 1 ? stream::if_missing::create : stream::if_missing::fail;
    std::uint64_t expected = at - 1;
    const patience time = entries_.api().start();
    while (true) {
      const auto reply = entries_.publish(entry_item, message, fence(expected), choice);
      if (reply.error() == JSStreamNotFoundErr) {
        return false;
      }
      if (reply.error() != JSStreamWrongLastSequenceErr && !reply.body["duplicate"].truthy()) {
        entries_.api().require_success(reply, entries_.name());
        return true;
      }
      // Neither refusal says whose bytes are there: they may be ours, from a try that went unanswered.
      const tail end = find_tail();
      if (end.last != at - 1) {
        return end.last >= at && holds(at, entry);
      }
      // On a single copy, NATS 2.10 counts a message that it had no room for in the fence but not in the
      // stream, and only a refusal tells that count. Among replicas it could cover an entry not yet seen.
      const std::uint64_t next = end.replicated ? end.sequence : std::max(end.sequence, sequence_in(reply));
      if (std::exchange(expected, next) == next) {
        time.pause("the journal's leader is catching up", patience::for_leader);
      }
    }
  }

  [[nodiscard]] position last() const { return find_tail().last; }

  void read(position first, position last, const entry_visitor& visit) const {
    position next = first;
    for (std::uint64_t sequence = first; next <= last;) {
      const std::uint64_t count = last - next + 1;
      entries_.get_each(
          count, [sequence](std::uint64_t i) { return sequence + i; },
          [&](std::uint64_t i, const std::optional<stored_message>& message) {
            if (message ? position_of(*message) > next : sequence + i > entries_.extent().last_sequence) {
              throw store_error{fmt::format("entry {} is missing from the journal of run {}", next, run_)};
            }
            if (message && position_of(*message) == next) {
              visit(next++, content_of(*message));
            }
          });
      sequence += count;
    }
  }

  void remove() const {
    entries_.remove();
    spill_.remove();
  }

private:
  struct tail {
    position last = 0;
    std::uint64_t sequence = 0;  ///< Of the stream, at a moment when it held no entry after `last`.
    bool replicated = false;
  };

  [[nodiscard]] tail find_tail() const {
    const stream_extent held = entries_.extent();
    const auto newest = held.messages == held.last_sequence ? std::nullopt : entries_.get(entry_item);
    return {std::max(held.messages, newest ? position_of(*newest) : 0), held.last_sequence, held.replicated};
  }

  [[nodiscard]] bool holds(position at, std::string_view entry) const {
    bool same = false;
    read(at, at, [&](position, std::string_view stored) { same = stored == entry; });
    return same;
  }

  [[nodiscard]] unpacked<1> unpack_entry(const stored_message& message) const {
    const auto found = unpack<1>(entry_kind, message.data);
    if (!found) {
      report_damage(message.sequence);
    }
    return *found;
  }

  [[nodiscard]] position position_of(const stored_message& message) const {
    return unpack_entry(message).numbers[0];
  }

  [[nodiscard]] std::string content_of(const stored_message& message) const {
    auto entry = open_record(spill_, unpack_entry(message).content);
    if (!entry) {
      report_damage(position_of(message));
    }
    return std::move(*entry);
  }

  [[noreturn]] void report_damage(position at) const {
    throw store_error{fmt::format("entry {} in the journal of run {} is damaged", at, run_)};
  }

  std::string run_;
  stream entries_;
  stream spill_;
};

class nats_journal final : public journal {
public:
  explicit nats_journal(std::shared_ptr<jetstream> api) : api_{std::move(api)} {}

  bool append(const std::string& run, position at, std::string_view entry) override {
    return at != 0 && run_journal{*api_, run}.append(at, entry);
  }

  position last(const std::string& run) override { return run_journal{*api_, run}.last(); }

  void read(const std::string& run, position first, position last, const entry_visitor& visit) override {
    run_journal{*api_, run}.read(first, last, visit);
  }

  void remove(const std::string& run) override { run_journal{*api_, run}.remove(); }

  std::map<std::string, std::string> stamps() override { return stream::stamps_of_runs(*api_, "journal"); }

private:
  std::shared_ptr<jetstream> api_;
};

}  // namespace

std::shared_ptr<journal> make_nats_journal(std::shared_ptr<jetstream> api) {
  return std::make_shared<nats_journal>(std::move(api));
}

}  // namespace mkfan
