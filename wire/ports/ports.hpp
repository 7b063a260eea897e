#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/advice.hpp"

/// All that a node needs from outside itself. Each port has a local and a NATS side, and one suite of
/// contract tests. Every method is thread-safe and takes bytes of any size. Those of the three stores
/// block, for seconds at most, so actors call them from I/O threads.
///
/// names.hpp says what a run's id, a key and a subject may be.
namespace mkfan {

/// The store cannot do this, and trying again will not help: a full disk, a damaged record, a newer format.
class store_error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// The store did not answer. A write may or may not have landed; repeating it is safe.
class store_unavailable : public store_error {
public:
  using store_error::store_error;
};

/// Messages between nodes. They may be lost, but never arrive in part.
class transport {
public:
  /// Runs on any thread, possibly inside `publish`. It must not block.
  using handler = std::function<void(std::string message)>;
  /// Once the last copy is gone, the handler is not running and is not called again.
  using subscription = std::shared_ptr<void>;

  virtual ~transport() = default;
  /// To every subscriber of `subject`, this node's too. Never blocks for the network, never throws.
  virtual void publish(const std::string& subject, std::string message) = 0;
  /// Receives what this transport publishes from now on.
  [[nodiscard]] virtual subscription subscribe(const std::string& subject, handler receive) = 0;
  /// Blocks for one round trip to the server, if there is one.
  /// @throws store_unavailable within two seconds or so, where a store would keep trying.
  virtual void ping() {}
};

/// Where an entry stands in its run's journal: 1, 2, 3 and so on, with no gaps.
using position = std::uint64_t;

/// One append-only log per run.
class journal {
public:
  virtual ~journal() = default;
  /// Stores `entry` at `at`, provided that it comes right after the last one; position 1 starts a run.
  /// False when another writer has that position: this is the fence against a former owner. True also
  /// when these very bytes are there already, so an append of unknown outcome is simply repeated.
  [[nodiscard]] virtual bool append(const std::string& run, position at, std::string_view entry) = 0;
  /// 0 for a run with no entry.
  [[nodiscard]] virtual position last(const std::string& run) = 0;
  /// The entries from `first` to `last`, both included, in order. Throws if one is missing or damaged.
  virtual void read(const std::string& run, position first, position last,
                    const std::function<void(position, std::string_view entry)>& visit) = 0;
  virtual void remove(const std::string& run) = 0;
  /// By run, a text that differs once its journal has changed or been replaced. It is far quicker than
  /// reading them, and leaves out any run that it cannot vouch for.
  [[nodiscard]] virtual std::map<std::string, std::string> stamps() { return {}; }
};

/// Immutable content of a run, named by its `content_hash`. It may be stored before the journal starts.
class blob_store {
public:
  virtual ~blob_store() = default;
  /// Storing the same content again changes nothing.
  virtual void put(const std::string& run, const std::string& hash, std::string_view bytes) = 0;
  /// Throws if the blob is missing or damaged.
  [[nodiscard]] virtual std::string get(const std::string& run, const std::string& hash) = 0;
  virtual void remove(const std::string& run) = 0;
};

/// Mutable entries: the registry of runs, their inboxes and file records, and the reply cache. The last write
/// wins.
class key_value {
public:
  /// `written_ms` is the Unix time of the entry's last `put`, from a store that keeps it.
  using entry_filter = std::function<bool(std::string_view bytes, std::optional<std::int64_t> written_ms)>;

  virtual ~key_value() = default;
  virtual void put(const std::string& key, std::string_view bytes) = 0;
  [[nodiscard]] virtual std::optional<std::string> get(const std::string& key) = 0;
  /// Erasing a missing key changes nothing.
  virtual void erase(const std::string& key) = 0;
  /// Erases every key that starts with `prefix` and a dot.
  virtual void erase_under(const std::string& prefix) = 0;
  /// Erases those of them that `matches`, which must not use the store. Memory does not grow with their
  /// number, and an entry that is put again after it matched is kept.
  virtual void erase_if(const std::string& prefix, const entry_filter& matches) = 0;
  /// The entries whose key starts with `prefix` and a dot, sorted by key.
  [[nodiscard]] virtual std::vector<std::pair<std::string, std::string>> list(const std::string& prefix) = 0;
};

struct port_set {
  std::shared_ptr<transport> messages;
  std::shared_ptr<journal> journals;
  std::shared_ptr<blob_store> blobs;
  std::shared_ptr<key_value> keys;
  /// That of the front end that opened them. It words what a journal advises, and what a `store_error` does,
  /// which goes on as text: into logs, and to other nodes.
  advice_wording word;
};

}  // namespace mkfan
