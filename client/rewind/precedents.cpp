#include "client/rewind/precedents.hpp"

#include <algorithm>

#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

constexpr std::uint64_t most_peers_looked_at = 1000;

std::optional<group_view> group_of(run_reader& reader, const precedents::record_ref& parent,
                                   const std::string& label) {
  for (group_view& each : parent ? reader.children(*parent) : std::vector<group_view>{}) {
    if (each.header().label() == label) {
      return std::move(each);
    }
  }
  return std::nullopt;
}

const pb::Call* call_in(const precedents::record_ref& record, const pb::RequestId& asked,
                        std::size_t earlier) {
  if (!record) {
    return nullptr;
  }
  const pb::Call* found = nullptr;
  for (const pb::Answer& answer : record->past.history().answers()) {
    const pb::Call& call = answer.call();
    if (call.request().kind() == asked.kind() && call.request().state() == asked.state() &&
        call.status() == pb::Call::OK) {
      found = &call;
      if (earlier-- == 0) {
        break;
      }
    }
  }
  return found;
}

}  // namespace

const pb::Call* precedents::call_like(const request_id& asked, std::size_t earlier) const {
  pb::RequestId wanted;
  encode_request_id(asked, wanted);
  // The replies of a task that failed may be why it did.
  const bool has_failed = own_ && own_->row && own_->row->outcome().status() != pb::DONE;
  const pb::Call* first = call_in(has_failed ? peer_ : own_, wanted, earlier);
  return first != nullptr ? first : call_in(has_failed ? own_ : peer_, wanted, earlier);
}

std::optional<group_view> precedents::own_group(run_reader& reader, const std::string& label) const {
  return group_of(reader, own_, label);
}

precedents::record_ref precedents::peer_in(run_reader& reader, const std::string& label) const {
  for (const record_ref& parent : {own_, peer_}) {
    std::optional<group_view> group = group_of(reader, parent, label);
    const std::uint64_t width = group ? std::min(group->header().width(), most_peers_looked_at) : 0;
    for (std::uint64_t index = 0; group && index < width; ++index) {
      if (const std::optional<pb::Row> row = group->row(index); row && row->outcome().status() == pb::DONE) {
        return std::make_shared<const task_record>(reader.task(*group, index));
      }
    }
  }
  return nullptr;
}

}  // namespace mkfan
