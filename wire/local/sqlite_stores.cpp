#include "wire/local/sqlite_stores.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/hash.hpp"
#include "wire/local/database_pool.hpp"
#include "wire/ports/names.hpp"
#include "wire/ports/store_format.hpp"

namespace mkfan {
namespace {

constexpr const char* run_schema =
    "CREATE TABLE journal (position INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, bytes BLOB NOT NULL);"
    "CREATE TABLE blobs (hash BLOB PRIMARY KEY, checksum INTEGER NOT NULL, bytes BLOB NOT NULL)";
constexpr const char* keys_schema =
    "CREATE TABLE keys (key BLOB PRIMARY KEY, checksum INTEGER NOT NULL, bytes BLOB NOT NULL)";

/// How much of a journal is read before it is handed to the visitor.
constexpr std::size_t batch_bytes = 1U << 20;
constexpr std::size_t batch_entries = 1024;

/// SQLite's integers are signed.
std::int64_t as_integer(std::uint64_t number) {
  return static_cast<std::int64_t>(number);
}

/// The bytes of a row that starts with `checksum, bytes`. SQLite checks the structure of a file, not its
/// content.
template <class Name>
std::string verified(const database& file, database::row found, const char* kind, const Name& name) {
  if (as_integer(checksum(found.bytes(1))) != found.integer(0)) {
    throw store_error{
        fmt::format("{} is damaged: {} {} does not match its checksum", file.path(), kind, name)};
  }
  return std::string{found.bytes(1)};
}

/// The file of each run, which its journal and its blobs share.
class run_files {
public:
  run_files(std::shared_ptr<database_pool> pool, std::string folder)
      : pool_{std::move(pool)}, folder_{std::move(folder)} {}

  [[nodiscard]] std::shared_ptr<database> find(const std::string& run) const {
    return pool_->find(path(run));
  }

  [[nodiscard]] std::shared_ptr<database> find_or_create(const std::string& run) const {
    return pool_->find_or_create(path(run), run_schema);
  }

  /// Empties one table. When the other is empty already, or the file cannot be used, the whole file goes.
  void clear(const std::string& run, const char* select_from_other, const char* delete_all) const {
    try {
      if (const auto file = holding_rows(run, select_from_other)) {
        file->change(delete_all, {});
        return;
      }
    } catch (const store_unavailable&) {
      throw;
    } catch (const newer_format_error&) {
      throw;
    } catch (const store_error&) {
      // A run must be removable when its file is damaged or the disk is full: then above all.
    }
    pool_->remove(path(run));
  }

  [[nodiscard]] std::map<std::string, std::string> stamps() const {
    std::map<std::string, std::string> found;
    std::error_code no_folder;
    for (const auto& file : std::filesystem::directory_iterator{folder_, no_folder}) {
      if (auto stamp = file.path().extension() == ".db" ? database::stamp(file.path()) : std::nullopt) {
        found.emplace(run_of_token(file.path().stem().string()), *std::move(stamp));
      }
    }
    return found;
  }

private:
  [[nodiscard]] std::string path(const std::string& run) const {
    return folder_ + "/" + run_token(run) + ".db";
  }

  [[nodiscard]] std::shared_ptr<database> holding_rows(const std::string& run, const char* select) const {
    std::shared_ptr<database> holder;
    if (const auto file = find(run)) {
      file->query(select, {}, [&](database::row) {
        holder = file;
        return false;
      });
    }
    return holder;
  }

  std::shared_ptr<database_pool> pool_;
  std::string folder_;
};

class sqlite_journal final : public journal {
public:
  explicit sqlite_journal(run_files files) : files_{std::move(files)} {}

  bool append(const std::string& run, position at, std::string_view entry) override {
    const auto file = at == 1 ? files_.find_or_create(run) : files_.find(run);
    if (!file) {
      return false;
    }
    if (file->change("INSERT OR IGNORE INTO journal SELECT ?1, ?2, ?3 "
                     "WHERE ?1 = 1 OR EXISTS (SELECT 1 FROM journal WHERE position = ?1 - 1)",
                     {as_integer(at), as_integer(checksum(entry)), entry})) {
      return true;
    }
    const auto stored = read_batch(*file, at, at);
    return !stored.empty() && stored.front() == entry;
  }

  position last(const std::string& run) override {
    position found = 0;
    if (const auto file = files_.find(run)) {
      file->query("SELECT max(position) FROM journal", {}, [&](database::row row) {
        found = static_cast<position>(row.integer(0));
        return false;
      });
    }
    return found;
  }

  void read(const std::string& run, position first, position last,
            const std::function<void(position, std::string_view)>& visit) override {
    const auto file = files_.find(run);
    for (position next = first; next <= last;) {
      const auto batch = file ? read_batch(*file, next, last) : std::vector<std::string>{};
      if (batch.empty()) {
        throw store_error{fmt::format("entry {} is missing from the journal of run {}", next, run)};
      }
      for (const auto& entry : batch) {
        visit(next++, entry);
      }
    }
  }

  void remove(const std::string& run) override {
    files_.clear(run, "SELECT 1 FROM blobs", "DELETE FROM journal");
  }

  std::map<std::string, std::string> stamps() override { return files_.stamps(); }

private:
  /// Some entries from `first` on, up to a gap. Copied, so that a slow visitor holds up no writer.
  static std::vector<std::string> read_batch(database& file, position first, position last) {
    std::vector<std::string> batch;
    std::size_t bytes = 0;
    file.query("SELECT checksum, bytes, position FROM journal WHERE position >= ? ORDER BY position",
               {as_integer(first)}, [&](database::row row) {
                 const position at = first + batch.size();
                 if (row.integer(2) != as_integer(at)) {
                   return false;
                 }
                 bytes += batch.emplace_back(verified(file, row, "entry", at)).size();
                 return at < last && bytes < batch_bytes && batch.size() < batch_entries;
               });
    return batch;
  }

  run_files files_;
};

class sqlite_blobs final : public blob_store {
public:
  explicit sqlite_blobs(run_files files) : files_{std::move(files)} {}

  void put(const std::string& run, const std::string& hash, std::string_view bytes) override {
    require_name(hash);
    files_.find_or_create(run)->change("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)",
                                       {hash, as_integer(checksum(bytes)), bytes});
  }

  std::string get(const std::string& run, const std::string& hash) override {
    std::optional<std::string> found;
    if (const auto file = files_.find(run)) {
      file->query("SELECT checksum, bytes FROM blobs WHERE hash = ?", {hash}, [&](database::row row) {
        found = verified(*file, row, "blob", hash);
        return false;
      });
    }
    if (!found) {
      throw store_error{fmt::format("blob {} of run {} is missing", hash, run)};
    }
    return std::move(*found);
  }

  void remove(const std::string& run) override {
    files_.clear(run, "SELECT 1 FROM journal", "DELETE FROM blobs");
  }

private:
  run_files files_;
};

class sqlite_keys final : public key_value {
public:
  sqlite_keys(std::shared_ptr<database_pool> pool, std::string path)
      : pool_{std::move(pool)}, path_{std::move(path)} {}

  void put(const std::string& key, std::string_view bytes) override {
    require_key(key);
    pool_->find_or_create(path_, keys_schema)
        ->change(
            "INSERT INTO keys VALUES (?1, ?2, ?3) ON CONFLICT (key) DO UPDATE SET checksum = ?2, bytes = ?3",
            {key, as_integer(checksum(bytes)), bytes});
  }

  std::optional<std::string> get(const std::string& key) override {
    std::optional<std::string> found;
    if (const auto file = file_for(key)) {
      file->query("SELECT checksum, bytes FROM keys WHERE key = ?", {key}, [&](database::row row) {
        found = verified(*file, row, "key", key);
        return false;
      });
    }
    return found;
  }

  void erase(const std::string& key) override {
    if (const auto file = file_for(key)) {
      file->change("DELETE FROM keys WHERE key = ?", {key});
    }
  }

  void erase_under(const std::string& prefix) override {
    if (const auto file = file_for(prefix)) {
      file->change("DELETE FROM keys WHERE key > ? AND key < ?", {prefix + ".", prefix + "/"});
    }
  }

  void erase_if(const std::string& prefix, const entry_filter& matches) override {
    const auto file = file_for(prefix);
    // In batches, so that no read stays open while the log grows.
    for (std::string after = prefix + "."; file && !after.empty();) {
      std::vector<std::pair<std::string, std::int64_t>> matched;
      file->query("SELECT checksum, bytes, key FROM keys WHERE key > ? AND key < ? ORDER BY key LIMIT ?",
                  {std::exchange(after, {}), prefix + "/", as_integer(batch_entries)},
                  [&](database::row row) {
                    after = row.bytes(2);
                    if (matches(verified(*file, row, "key", after), std::nullopt)) {
                      matched.emplace_back(after, row.integer(0));
                    }
                    return true;
                  });
      for (const auto& [key, sum] : matched) {
        file->change("DELETE FROM keys WHERE key = ? AND checksum = ?", {key, sum});
      }
    }
  }

  std::vector<std::pair<std::string, std::string>> list(const std::string& prefix) override {
    std::vector<std::pair<std::string, std::string>> found;
    if (const auto file = file_for(prefix)) {
      // A slash is the character after a dot, so this is a range of the index.
      file->query("SELECT checksum, bytes, key FROM keys WHERE key > ? AND key < ? ORDER BY key",
                  {prefix + ".", prefix + "/"}, [&](database::row row) {
                    found.emplace_back(row.bytes(2), verified(*file, row, "key", row.bytes(2)));
                    return true;
                  });
    }
    return found;
  }

private:
  std::shared_ptr<database> file_for(const std::string& key) {
    require_key(key);
    return pool_->find(path_);
  }

  std::shared_ptr<database_pool> pool_;
  std::string path_;
};

}  // namespace

port_set open_sqlite_stores(const std::string& state_dir) {
  const auto pool = std::make_shared<database_pool>();
  const run_files files{pool, state_dir + "/runs"};
  return {.journals = std::make_shared<sqlite_journal>(files),
          .blobs = std::make_shared<sqlite_blobs>(files),
          .keys = std::make_shared<sqlite_keys>(pool, state_dir + "/keys.db")};
}

}  // namespace mkfan
