#pragma once

#include "client/inspect/run_reader.hpp"
#include "runtime/interpreter/identity.hpp"

namespace mkfan {

/// What a rehearsed task has to go by: its own earlier execution, and that of a peer that succeeded.
class precedents {
public:
  using record_ref = std::shared_ptr<const task_record>;

  /// Either may be null.
  precedents(record_ref own, record_ref peer) : own_{std::move(own)}, peer_{std::move(peer)} {}

  /// A good answer to a request of that kind and state: the one after `earlier` others, or else the last.
  [[nodiscard]] const pb::Call* call_like(const request_id& asked, std::size_t earlier) const;
  /// The group of that label that the task itself opened.
  [[nodiscard]] std::optional<group_view> own_group(run_reader& reader, const std::string& label) const;
  /// A task that succeeded in such a group, or null.
  [[nodiscard]] record_ref peer_in(run_reader& reader, const std::string& label) const;

private:
  record_ref own_;
  record_ref peer_;
};

}  // namespace mkfan
