#include "wire/local/database.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sqlite3.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <ctime>
#include <system_error>
#include <thread>

#include "wire/local/files.hpp"
#include "wire/ports/store_format.hpp"

namespace mkfan {
namespace {

constexpr int busy_timeout_ms = 5000;
/// Some file systems keep times no finer than this, so two changes within it may look like one.
constexpr std::time_t coarsest_file_seconds = 2;

/// Only a checkpoint waits for the disk, so the log may grow to 16 MiB (4,096 pages) between two.
/// Debian turns `secure_delete` on, which would copy every page of a removed run to the log.
constexpr const char* connection_settings =
    "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 33554432;"
    "PRAGMA secure_delete = OFF";

/// Keeps other processes from creating or removing a database in `folder`. Empty if there is no such folder.
file_descriptor lock_folder(const std::string& folder) {
  auto locked = open_file(folder, O_RDONLY | O_DIRECTORY);
  while (locked && ::flock(locked.get(), LOCK_EX) != 0) {
    if (errno != EINTR) {
      throw_file_error("lock", folder);
    }
  }
  return locked;
}

void remove_with_log(const std::string& path) {
  for (const char* suffix : {"", "-wal", "-shm"}) {
    remove_file(path + suffix);
  }
}

[[noreturn]] void report_busy(const std::string& path) {
  throw store_unavailable{fmt::format("{} is locked by another process", path)};
}

int bind(sqlite3_stmt* statement, int index, const database::argument& argument) {
  if (const auto* number = std::get_if<std::int64_t>(&argument)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  const auto bytes = std::get<std::string_view>(argument);
  // A null pointer would bind NULL.
  return sqlite3_bind_blob64(statement, index, bytes.empty() ? "" : bytes.data(), bytes.size(),
                             SQLITE_STATIC);
}

}  // namespace

std::int64_t database::row::integer(int column) const {
  return sqlite3_column_int64(statement, column);
}

std::string_view database::row::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement, column))};
}

void database::closer::operator()(sqlite3* connection) const {
  sqlite3_close(connection);
}

void database::closer::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

void database::create(const std::string& path, const char* schema) {
  make_private_folders(parent_folder(path));
  const auto folder = lock_folder(parent_folder(path));
  if (file_exists(path)) {
    return;
  }
  const std::string draft = path + ".new";
  remove_with_log(draft);
  remove_with_log(path);
  static_cast<void>(open_file(draft, O_RDWR | O_CREAT));  // SQLite gives the log this file's permissions.
  database{draft, unchecked{}}.execute(
      fmt::format("PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; {}; PRAGMA user_version = {}; PRAGMA "
                  "journal_mode = WAL",
                  schema, store_format));
  // Closed before the rename: closing any descriptor of a file drops the locks that SQLite holds on it.
  if (::fdatasync(open_file(draft, O_RDWR).get()) != 0) {
    throw_file_error("write", draft);
  }
  if (std::rename(draft.c_str(), path.c_str()) != 0) {
    throw_file_error("create", path);
  }
}

void database::remove(const std::string& path) {
  const auto folder = lock_folder(parent_folder(path));
  remove_with_log(path);
}

std::optional<std::string> database::stamp(const std::string& path) {
  // The log first: a change leaves it only once it is in the file.
  struct stat log {};
  struct stat file {};
  if ((::stat((path + "-wal").c_str(), &log) == 0 ? log.st_size > 0 : errno != ENOENT) ||
      ::stat(path.c_str(), &file) != 0 || std::time(nullptr) - file.st_mtim.tv_sec <= coarsest_file_seconds) {
    return std::nullopt;
  }
  return fmt::format("{} {} {}.{}", file.st_ino, file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec);
}

database::database(std::string path, unchecked) : path_{std::move(path)} {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, busy_timeout_ms);
}

database::database(std::string path) : database{std::move(path), unchecked{}} {
  query("PRAGMA user_version", {}, [this](row found) {
    if (found.integer(0) == 0) {
      throw store_error{path_ + " is damaged: it has no store format"};
    }
    require_known_format(path_, found.integer(0));
    return false;
  });
  execute(connection_settings);
}

database::database(temporary made) : database{"", unchecked{}} {
  path_ = "a temporary file in $TMPDIR or /var/tmp";
  execute(fmt::format("PRAGMA journal_mode = OFF; {}; BEGIN", made.schema));
}

void database::query(const char* sql, std::initializer_list<argument> arguments,
                     const std::function<bool(row)>& visit) {
  const std::lock_guard lock{mutex_};
  run(sql, arguments, visit);
}

bool database::change(const char* sql, std::initializer_list<argument> arguments) {
  if (const int failure = sync_errno_.exchange(0); failure != 0) {
    errno = failure;
    throw_file_error("write", path_);
  }
  const std::lock_guard lock{mutex_};
  const auto only_writer = lock_for_writing();
  run(sql, arguments, [](row) { return true; });
  unsynced_ = true;
  return sqlite3_changes(connection_.get()) > 0;
}

/// SQLite before 3.51.3 can lose a commit when one connection writes while another checkpoints: the WAL-reset
/// bug. A checkpoint is part of a change, or of closing the last connection, so changes take turns.
std::shared_ptr<void> database::lock_for_writing() {
  if (!log_) {
    log_ = open_file(path_ + "-wal", O_RDWR);
  }
  if (!log_) {
    return nullptr;  // The database has been removed.
  }
  for (int waited_ms = 0; ::flock(log_.get(), LOCK_EX | LOCK_NB) != 0; ++waited_ms) {
    if (errno != EWOULDBLOCK) {
      throw_file_error("lock", path_);
    }
    if (waited_ms == busy_timeout_ms) {
      report_busy(path_);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
  return {nullptr, [this](void*) { ::flock(log_.get(), LOCK_UN); }};
}

void database::sync() noexcept {
  if (!unsynced_.exchange(false)) {
    return;
  }
  // SQLite keeps no lock on the log, so closing a second descriptor of it releases none.
  const file_descriptor log{::open((path_ + "-wal").c_str(), O_RDONLY | O_CLOEXEC)};
  if (!log) {
    unsynced_ = true;
  } else if (::fdatasync(log.get()) != 0) {
    sync_errno_ = errno;
  }
}

bool database::is_stale() {
  const std::lock_guard lock{mutex_};
  int moved = 0;
  sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void database::execute(const std::string& script) {
  check(sqlite3_exec(connection_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

sqlite3_stmt* database::prepared(const char* sql) {
  auto& statement = statements_[sql];
  if (!statement) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v3(connection_.get(), sql, -1, SQLITE_PREPARE_PERSISTENT, &made, nullptr));
    statement.reset(made);
  }
  return statement.get();
}

void database::run(const char* sql, std::initializer_list<argument> arguments,
                   const std::function<bool(row)>& visit) {
  // A statement that is not reset keeps its snapshot, and the log could never be emptied.
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement{prepared(sql), sqlite3_reset};
  int index = 0;
  for (const auto& each : arguments) {
    check(bind(statement.get(), ++index, each));
  }
  int status = SQLITE_OK;
  do {
    status = sqlite3_step(statement.get());
  } while (status == SQLITE_ROW && visit(row{statement.get()}));
  check(status);
}

void database::check(int status) const {
  const char* cause = sqlite3_errmsg(connection_.get());
  switch (status) {
    case SQLITE_OK:
    case SQLITE_ROW:
    case SQLITE_DONE:
      return;
    case SQLITE_BUSY:
    case SQLITE_PROTOCOL:
      report_busy(path_);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      throw store_error{fmt::format("{} is damaged: {}", path_, cause)};
    case SQLITE_FULL:
    case SQLITE_IOERR:  // A quota or a file size limit arrives as this.
      throw store_error{fmt::format("cannot write {}: {}; check that its disk has free space", path_, cause)};
    default:
      throw store_error{fmt::format("cannot use {}: {}", path_, cause)};
  }
}

}  // namespace mkfan
