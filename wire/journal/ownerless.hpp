#pragma once

#include "wire/journal/replay.hpp"

/// Writing to a run that has no owner. These block, so an actor calls them from an I/O thread.
namespace mkfan {

/// Appends one entry, and applies it. False if someone else appended first.
[[nodiscard]] bool append_ownerless(journal& journals, stored_run& run, std::vector<pb::Record> records);

/// Records the cancels and tunes that the run's last owner left unread, and empties its inbox. It stops short
/// if someone else appends first. @pre Nobody is driving the run.
void settle_inbox(const port_set& ports, stored_run& run);

}  // namespace mkfan
