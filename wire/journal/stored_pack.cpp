#include "wire/journal/stored_pack.hpp"

#include "wire/codec/tasks.hpp"

namespace mkfan {
namespace {

std::vector<pack::row> decode_rows(const pb::Pack& message) {
  if (message.rows_size() != message.items_size()) {
    throw malformed{"a pack does not have an item for each row"};
  }
  std::vector<pack::row> rows;
  rows.reserve(message.rows().size());
  for (int at = 0; at < message.rows_size(); ++at) {
    rows.push_back({message.rows(at), decode_value(message.items(at))});
  }
  return rows;
}

}  // namespace

stored_pack::stored_pack(std::shared_ptr<const plan> shared, const pb::Pack& rows, const pb::History& history)
    : pack_{std::move(shared), decode_rows(rows)}, size_{static_cast<std::uint32_t>(rows.rows_size())} {
  for (const pb::Answer& answer : history.answers()) {
    give(answer.call());
  }
}

void stored_pack::give(const pb::Call& reply) {
  pack_.give(decode_call(reply));
  if (!call_) {
    call_ = reply;
    call_->clear_text();
    call_->clear_shared_bytes();
  }
}

std::variant<call_request, pb::Unpacking> stored_pack::advance(content_source& content) {
  auto next = pack_.advance(content);
  if (auto* call = std::get_if<call_request>(&next)) {
    return std::move(*call);
  }
  pb::Unpacking ended;
  ended.set_is_halved(std::get<unpacking>(next).is_halved);
  for (row_share& share : std::get<unpacking>(next).shares) {
    pb::Call& record = (*ended.mutable_shares())[share.index] = call_.value();
    encode_call(std::move(share.reply), record);
    encode_request_id(share.request, *record.mutable_request());
    record.mutable_cuts()->Assign(share.cuts.begin(), share.cuts.end());
    record.set_packed(size_);
  }
  return ended;
}

}  // namespace mkfan
