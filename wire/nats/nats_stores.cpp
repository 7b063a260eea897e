#include "wire/nats/nats_stores.hpp"

#include <fmt/core.h>

#include <atomic>

#include "base/hash.hpp"
#include "wire/nats/nats_journal.hpp"
#include "wire/nats/records.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

using enum stream::keeps;

/// One stream per run, because deleting a stream is the one way to free its space at once.
class nats_blobs final : public blob_store {
public:
  explicit nats_blobs(std::shared_ptr<jetstream> api) : api_{std::move(api)} {}

  void put(const std::string& run, const std::string& hash, std::string_view bytes) override {
    require_name(hash);
    write_parts(parts(run), hash, bytes);
  }

  std::string get(const std::string& run, const std::string& hash) override {
    require_name(hash);
    auto bytes = read_parts(parts(run), hash);
    if (!bytes || content_hash(*bytes) != hash) {
      throw store_error{fmt::format("blob {} of run {} is {}", hash, run, bytes ? "damaged" : "missing")};
    }
    return std::move(*bytes);
  }

  void remove(const std::string& run) override { parts(run).remove(); }

private:
  stream parts(const std::string& run) { return stream::of_run(*api_, last_of_each_item, "blobs", run); }

  std::shared_ptr<jetstream> api_;
};

/// A stream of keys. Unlike a run's streams, it is read by nodes that cannot know whether it exists.
/// NATS 2.9.10 crashes on a read or a purge of a stream that another node is still creating, but can tell
/// its extent. So that is all that is asked until the stream has been written to.
class key_stream {
public:
  explicit key_stream(stream keys) : stream_{std::move(keys)} {}

  void put(const std::string& key, std::string_view record) const { stream_.put(key, record); }

  [[nodiscard]] std::optional<stored_message> get(const std::string& key) const {
    return was_written() ? stream_.get(key) : std::nullopt;
  }

  /// Visits the keys that start with `prefix` and a dot, in order.
  void get_under(const std::string& prefix,
                 const std::function<void(const std::string&, std::optional<stored_message>)>& visit) const {
    const auto keys = was_written() ? stream_.items_under(prefix) : std::vector<std::string>{};
    stream_.get_each(
        keys.size(), [&](std::uint64_t i) { return keys[i]; },
        [&](std::uint64_t i, std::optional<stored_message> message) { visit(keys[i], std::move(message)); });
  }

  void scan_under(const std::string& prefix, const std::function<void(const stored_message&)>& visit) const {
    stream_.scan_under(prefix, visit);
  }

  void erase(const stored_message& message) const { stream_.erase(message.sequence); }

  void erase_under(const std::string& prefix) const {
    if (was_written()) {
      stream_.erase_under(prefix);
    }
  }

private:
  bool was_written() const {
    if (!written_ && stream_.extent().last_sequence > 0) {
      written_ = true;
    }
    return written_;
  }

  stream stream_;
  mutable std::atomic<bool> written_ = false;
};

/// One subject per key. Erasing deletes the message: the markers that NATS's own buckets leave instead
/// would make every later `list` slower.
class nats_keys final : public key_value {
public:
  explicit nats_keys(std::shared_ptr<jetstream> api)
      : api_{std::move(api)},
        keys_{stream::of_keys(*api_)},
        cache_{stream{*api_, last_of_each_item, "cache"}},
        spill_{*api_, last_of_each_item, "keyspill"} {}

  void put(const std::string& key, std::string_view bytes) override {
    const key_stream& home = home_of(key);
    const auto replaced = home.get(key);
    home.put(key, make_record(spill_, bytes));
    if (replaced) {
      discard_record(spill_, replaced->data);
    }
  }

  std::optional<std::string> get(const std::string& key) override {
    return opened(key, home_of(key).get(key));
  }

  void erase(const std::string& key) override {
    const key_stream& home = home_of(key);
    if (const auto erased = home.get(key)) {
      home.erase(*erased);
      discard_record(spill_, erased->data);
    }
  }

  void erase_under(const std::string& prefix) override { home_of(prefix).erase_under(prefix); }

  void erase_if(const std::string& prefix, const entry_filter& matches) override {
    const key_stream& home = home_of(prefix);
    home.scan_under(prefix, [&](const stored_message& message) {
      if (const auto bytes = open_record(spill_, message.data); bytes && matches(*bytes, message.time_ms())) {
        home.erase(message);
        discard_record(spill_, message.data);
      }
    });
  }

  std::vector<std::pair<std::string, std::string>> list(const std::string& prefix) override {
    std::vector<std::pair<std::string, std::string>> found;
    home_of(prefix).get_under(prefix, [&](const std::string& key, std::optional<stored_message> message) {
      if (auto bytes = opened(key, std::move(message))) {
        found.emplace_back(key, std::move(*bytes));
      }
    });
    return found;
  }

private:
  /// The server lists subjects by scanning them all, so the cache's millions live apart.
  const key_stream& home_of(const std::string& key) const {
    require_key(key);
    return key == "cache" || key.starts_with("cache.") ? cache_ : keys_;
  }

  /// A writer may free a spilled value while it is being read. It is damaged only if the key still names it.
  std::optional<std::string> opened(const std::string& key, std::optional<stored_message> message) const {
    while (message) {
      if (auto bytes = open_record(spill_, message->data)) {
        return bytes;
      }
      const std::uint64_t tried = message->sequence;
      message = home_of(key).get(key);
      if (message && message->sequence == tried) {
        throw store_error{fmt::format("the key {} is damaged", key)};
      }
    }
    return std::nullopt;
  }

  std::shared_ptr<jetstream> api_;
  key_stream keys_;
  key_stream cache_;
  stream spill_;
};

}  // namespace

port_set open_nats_stores(const nats_options& options) {
  const auto api = std::make_shared<jetstream>(options);
  stream::of_keys(*api).check_format();
  return {.journals = make_nats_journal(api),
          .blobs = std::make_shared<nats_blobs>(api),
          .keys = std::make_shared<nats_keys>(api)};
}

}  // namespace mkfan
