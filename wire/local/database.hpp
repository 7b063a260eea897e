#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>

#include "wire/local/files.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace mkfan {

/// One connection to a SQLite file in WAL mode. Thread-safe. Each statement is a transaction of its own.
/// Failures are `store_error`s that name the file.
class database {
public:
  using argument = std::variant<std::int64_t, std::string_view>;

  /// Valid only inside the visitor that receives it.
  struct row {
    sqlite3_stmt* statement;
    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] std::string_view bytes(int column) const;
  };

  /// Makes the file unless it exists. Other processes see either no file or one with the whole `schema`.
  static void create(const std::string& path, const char* schema);
  /// Deletes the file and its log, if they exist.
  static void remove(const std::string& path);
  /// A text that differs after any change, found without opening the file. Nothing while it is being written.
  [[nodiscard]] static std::optional<std::string> stamp(const std::string& path);

  /// Opens a file that `create` made, and refuses a newer format.
  explicit database(std::string path);
  /// A private file that has no name, and goes with this object. It is changed through `query`.
  struct temporary {
    const char* schema;
  };
  explicit database(temporary made);
  ~database() { sync(); }

  /// `sql` is a literal, prepared once. `visit` returns whether it wants another row, and must not use this
  /// object.
  void query(const char* sql, std::initializer_list<argument> arguments,
             const std::function<bool(row)>& visit);
  /// As `query`; whether a row was changed. The change is in the operating system's hands, and `sync` puts it
  /// on disk.
  bool change(const char* sql, std::initializer_list<argument> arguments);
  /// Does not hold up other calls. If it fails, so does the next `change`.
  void sync() noexcept;

  /// Whether the file has been removed or replaced since it was opened.
  [[nodiscard]] bool is_stale();
  [[nodiscard]] const std::string& path() const { return path_; }

private:
  struct closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };
  struct unchecked {};

  database(std::string path, unchecked);
  [[nodiscard]] std::shared_ptr<void> lock_for_writing();
  void execute(const std::string& script);
  sqlite3_stmt* prepared(const char* sql);
  void run(const char* sql, std::initializer_list<argument> arguments, const std::function<bool(row)>& visit);
  void check(int status) const;

  std::string path_;
  std::mutex mutex_;
  file_descriptor log_{-1};  ///< Opened by the first change, to be locked.
  std::unique_ptr<sqlite3, closer> connection_;
  std::unordered_map<const char*, std::unique_ptr<sqlite3_stmt, closer>> statements_;
  std::atomic<bool> unsynced_ = false;
  std::atomic<int> sync_errno_ = 0;
};

}  // namespace mkfan
