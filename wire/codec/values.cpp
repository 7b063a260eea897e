#include "wire/codec/values.hpp"

#include <google/protobuf/arena.h>
#include <google/protobuf/io/coded_stream.h>

#include <array>

#include "base/hash.hpp"
#include "wire/codec/enums.hpp"

namespace mkfan {
namespace {

/// Input is limited to less, but traces, `accumulate` and `over` each wrap a value further.
constexpr int deepest_value = 1000;
constexpr std::size_t most_items_in_empty_chunk = 16 * chunk_items;

/// Builds a small value's messages on the stack: this runs several times for every row.
class scratch {
public:
  template <class Message>
  Message& make() {
    return *google::protobuf::Arena::CreateMessage<Message>(&arena_);
  }

private:
  alignas(std::max_align_t) std::array<char, 2048> block_;
  google::protobuf::Arena arena_{block_.data(), block_.size()};
};

void fill(pb::Value& out, const value& content);

void fill(pb::List& out, const value_list& items) {
  for (const value& item : items) {
    fill(*out.add_items(), item);
  }
}

void fill(pb::ChunkedList& out, const chunked_list& list) {
  out.set_role(encode_enum(list.role()));
  for (const chunk& each : list.chunks()) {
    pb::Chunk& added = *out.add_chunks();
    added.set_count(each.count);
    if (each.hash.empty()) {
      pb::List items;
      fill(items, each.resident.items());
      added.mutable_items()->set_content(items.SerializeAsString());
    } else {
      added.mutable_items()->set_hash(each.hash);
    }
  }
}

void fill(pb::Picture& out, const picture& shown) {
  out.set_hash(shown.hash);
  out.set_name(shown.name);
  out.set_media_type(shown.media_type);
  out.set_width(shown.width);
  out.set_height(shown.height);
}

void fill(pb::Value& out, const value& content) {
  if (const verbatim_text* verbatim = content.if_verbatim()) {
    out.set_verbatim(verbatim->text);
  } else if (const std::string* text = content.if_string()) {
    out.set_text(*text);
  } else if (const value_map* map = content.if_map()) {
    pb::Map& entries = *out.mutable_map();
    for (const auto& [key, item] : *map) {
      entries.add_keys(key);
      fill(*entries.add_values(), item);
    }
  } else if (const value_list* items = content.if_list()) {
    fill(*out.mutable_list(), *items);
  } else if (const chunked_list* list = content.if_chunked()) {
    fill(*out.mutable_chunked(), *list);
  } else if (const std::int64_t* integer = content.if_integer()) {
    out.set_integer(*integer);
  } else if (const double* number = content.if_float()) {
    out.set_number(*number);
  } else if (const bool* flag = content.if_bool()) {
    out.set_flag(*flag);
  } else if (const big_integer* big = content.if_big_integer()) {
    out.set_big_integer(big->digits);
  } else if (const picture* shown = content.if_picture()) {
    fill(*out.mutable_picture(), *shown);
  } else if (const unreadable* missing = content.if_unreadable()) {
    out.set_unreadable(missing->cause);
  }
}

// These take their messages apart, so that text is moved and not copied.
value take(pb::Value& message, int depth);

value take(pb::List& list, int depth) {
  value_list items;
  items.reserve(static_cast<std::size_t>(list.items_size()));
  for (pb::Value& item : *list.mutable_items()) {
    items.push_back(take(item, depth + 1));
  }
  return items;
}

value take(pb::Map& map, int depth) {
  if (map.keys_size() != map.values_size()) {
    throw malformed{"a map's keys and values differ in number"};
  }
  value_map entries;
  entries.reserve(static_cast<std::size_t>(map.keys_size()));
  for (int i = 0; i < map.keys_size(); ++i) {
    entries.set(std::move(*map.mutable_keys(i)), take(*map.mutable_values(i), depth + 1));
  }
  return entries;
}

chunk read_chunk(std::size_t count, const pb::Payload& items, int depth) {
  if (!items.hash().empty()) {
    return {.count = count, .hash = items.hash()};
  }
  if (items.content().empty() && count <= most_items_in_empty_chunk) {
    return {.count = count};
  }
  auto list = parse<pb::List>(items.content());
  if (static_cast<std::size_t>(list.items_size()) != count) {
    throw malformed{"a chunk does not have the items that it counts"};
  }
  return {.count = count, .resident = take(list, depth)};
}

value read_chunks(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks, list_role role, int depth) {
  std::vector<chunk> read;
  for (const pb::Chunk& each : chunks) {
    read.push_back(read_chunk(each.count(), each.items(), depth));
  }
  return chunked_list{std::move(read), role};
}

value take(pb::Value& message, int depth) {
  if (depth > deepest_value) {
    throw malformed{"a value is nested too deeply"};
  }
  switch (message.kind_case()) {
    case pb::Value::kFlag:
      return message.flag();
    case pb::Value::kInteger:
      return message.integer();
    case pb::Value::kNumber:
      return message.number();
    case pb::Value::kText:
      return std::move(*message.mutable_text());
    case pb::Value::kVerbatim:
      return verbatim_text{message.verbatim()};
    case pb::Value::kBigInteger:
      return big_integer{message.big_integer()};
    case pb::Value::kPicture: {
      const pb::Picture& shown = message.picture();
      return picture{shown.hash(), shown.name(), shown.media_type(), shown.width(), shown.height()};
    }
    case pb::Value::kUnreadable:
      return unreadable{message.unreadable()};
    case pb::Value::kList:
      return take(*message.mutable_list(), depth);
    case pb::Value::kMap:
      return take(*message.mutable_map(), depth);
    case pb::Value::kChunked:
      return read_chunks(message.chunked().chunks(), decode_enum(message.chunked().role()), depth);
    case pb::Value::KIND_NOT_SET:
      break;
  }
  return {};
}

}  // namespace

void parse_into(google::protobuf::MessageLite& message, std::string_view bytes) {
  google::protobuf::io::CodedInputStream input{reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                               static_cast<int>(bytes.size())};
  input.SetRecursionLimit(2 * deepest_value);
  if (!message.ParseFromCodedStream(&input) || !input.ConsumedEntireMessage()) {
    throw malformed{"not a valid " + message.GetTypeName()};
  }
}

std::string encode_value(const value& content) {
  if (content.is_null()) {
    return {};
  }
  scratch memory;
  auto& message = memory.make<pb::Value>();
  fill(message, content);
  return message.SerializeAsString();
}

value decode_value(std::string_view bytes) {
  if (bytes.empty()) {
    return {};
  }
  scratch memory;
  auto& message = memory.make<pb::Value>();
  parse_into(message, bytes);
  return take(message, 0);
}

value decode_items(std::string_view bytes) {
  scratch memory;
  auto& list = memory.make<pb::List>();
  parse_into(list, bytes);
  return take(list, 0);
}

chunk decode_chunk(std::size_t count, const pb::Payload& items) {
  return read_chunk(count, items, 0);
}

pb::Payload make_payload(std::string bytes, std::size_t inline_limit, blob_set& blobs) {
  pb::Payload payload;
  if (bytes.size() <= inline_limit) {
    payload.set_content(std::move(bytes));
  } else {
    payload.set_hash(content_hash(bytes));
    blobs.emplace(payload.hash(), std::move(bytes));
  }
  return payload;
}

void chunk_writer::add(std::string item) {
  open_bytes_ += item.size();
  open_.add_items(std::move(item));
  if (static_cast<std::size_t>(open_.items_size()) >= chunk_items || open_bytes_ >= chunk_bytes) {
    close_chunk(0);
  }
}

google::protobuf::RepeatedPtrField<pb::Chunk> chunk_writer::finish() && {
  if (open_.items_size() > 0) {
    close_chunk(inline_bytes);
  }
  return std::move(chunks_);
}

void chunk_writer::close_chunk(std::size_t inline_limit) {
  pb::Chunk& closed = *chunks_.Add();
  closed.set_count(static_cast<std::uint64_t>(open_.items_size()));
  *closed.mutable_items() = make_payload(open_.SerializeAsString(), inline_limit, blobs_);
  open_.Clear();
  open_bytes_ = 0;
}

google::protobuf::RepeatedPtrField<pb::Chunk> encode_chunks(const value& list, blob_set& blobs) {
  google::protobuf::RepeatedPtrField<pb::Chunk> encoded;
  for (const chunk& each : chunks_of(list)) {
    if (each.hash.empty()) {
      chunk_writer writer{blobs};
      const value resident = each.resident_items();
      for (const value& item : resident.items()) {
        writer.add(encode_value(item));
      }
      encoded.MergeFrom(std::move(writer).finish());
    } else {
      pb::Chunk& stored = *encoded.Add();
      stored.set_count(each.count);
      stored.mutable_items()->set_hash(each.hash);
    }
  }
  return encoded;
}

std::string digest_of(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks) {
  std::string bytes;
  for (const pb::Chunk& each : chunks) {
    each.AppendToString(&bytes);
  }
  return content_hash(bytes);
}

value decode_chunks(const google::protobuf::RepeatedPtrField<pb::Chunk>& chunks) {
  return read_chunks(chunks, list_role::plain, 0);
}

}  // namespace mkfan
