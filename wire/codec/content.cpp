#include "wire/codec/content.hpp"

#include <list>
#include <mutex>
#include <unordered_map>

#include "wire/codec/tasks.hpp"

namespace mkfan {

template <class Decoded>
class memo {
public:
  /// Two threads may both decode; that is cheaper than holding a lock while `decode` reads other blobs.
  template <class Decode>
  Decoded get(Decode decode) {
    if (const std::lock_guard lock{mutex_}; decoded_) {
      return *decoded_;
    }
    Decoded fresh = decode();
    const std::lock_guard lock{mutex_};
    return decoded_.emplace(std::move(fresh));
  }

private:
  std::mutex mutex_;
  std::optional<Decoded> decoded_;
};

class stored_content {
public:
  std::string bytes;
  memo<value> as_items;
  memo<value> as_value;
  memo<std::shared_ptr<const program>> as_program;
  memo<std::shared_ptr<const plan>> as_plan;
};

content_ref make_content(std::string bytes) {
  auto content = std::make_shared<stored_content>();
  content->bytes = std::move(bytes);
  return content;
}

value content_reader::load(const std::string& hash) {
  const content_ref content = find(hash);
  return content->as_items.get([&] { return decode_items(content->bytes); });
}

std::shared_ptr<const program> content_reader::load_program(const std::string& hash) {
  const content_ref content = find(hash);
  return content->as_program.get(
      [&] { return std::make_shared<const program>(decode_program(parse<pb::Program>(content->bytes))); });
}

std::shared_ptr<const plan> content_reader::load_plan(const pb::Payload& payload) {
  return load_plan(payload.hash().empty() ? make_content(payload.content()) : find(payload.hash()));
}

std::shared_ptr<const plan> content_reader::load_plan(const content_ref& encoded) {
  return encoded->as_plan.get(
      [&] { return std::make_shared<const plan>(decode_plan(parse<pb::Plan>(encoded->bytes), *this)); });
}

value content_reader::load_value(const pb::Payload& payload) {
  if (payload.hash().empty()) {
    return decode_value(payload.content());
  }
  const content_ref content = find(payload.hash());
  return content->as_value.get([&] { return decode_value(content->bytes); });
}

std::string content_reader::load_bytes(const pb::Payload& payload) {
  return payload.hash().empty() ? payload.content() : find(payload.hash())->bytes;
}

std::shared_ptr<const std::string> content_reader::share_bytes(const std::string& hash) {
  const content_ref content = find(hash);
  return {content, &content->bytes};
}

struct content_cache::entries {
  using order = std::list<std::pair<std::string, content_ref>>;

  std::mutex mutex;
  std::size_t limit = 0;
  std::size_t bytes = 0;
  order newest_first;
  std::unordered_map<std::string, order::iterator> by_key;
};

content_cache::content_cache(std::size_t byte_limit) : entries_{std::make_unique<entries>()} {
  entries_->limit = byte_limit;
}

content_cache::~content_cache() = default;

content_ref content_cache::find(const std::string& key) {
  const std::lock_guard lock{entries_->mutex};
  const auto found = entries_->by_key.find(key);
  if (found == entries_->by_key.end()) {
    return nullptr;
  }
  entries_->newest_first.splice(entries_->newest_first.begin(), entries_->newest_first, found->second);
  return found->second->second;
}

content_ref content_cache::add(const std::string& key, std::string bytes) {
  // A few entries always stay: a shared context larger than the limit must not be fetched for each task.
  constexpr std::size_t always_kept = 6;
  const std::lock_guard lock{entries_->mutex};
  auto& [mutex, limit, held_bytes, newest_first, by_key] = *entries_;
  if (const auto found = by_key.find(key); found != by_key.end()) {
    return found->second->second;
  }
  held_bytes += bytes.size();
  newest_first.emplace_front(key, make_content(std::move(bytes)));
  by_key.emplace(key, newest_first.begin());
  while (held_bytes > limit && newest_first.size() > always_kept) {
    held_bytes -= newest_first.back().second->bytes.size();
    by_key.erase(newest_first.back().first);
    newest_first.pop_back();
  }
  return newest_first.front().second;
}

}  // namespace mkfan
