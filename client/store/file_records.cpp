#include "client/store/file_records.hpp"

#include <fmt/format.h>

#include <set>

#include "base/hash.hpp"
#include "base/os/host_name.hpp"
#include "base/text.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr char path_separator = '\0';  // The one byte that no path holds.

}  // namespace

file_records::file_records(std::shared_ptr<key_value> keys, const std::string& run)
    : keys_{std::move(keys)},
      prefix_{fmt::format("files.{}.{}.", run_token(run), content_hash(host_name()))},
      attempts_prefix_{fmt::format("files.{}.last.", run_token(run))} {}

std::vector<std::string> file_records::sources() const {
  const std::optional<std::string> joined = keys_->get(prefix_ + "sources");
  return joined ? split(*joined, path_separator) : std::vector<std::string>{};
}

void file_records::add_sources(const std::vector<std::string>& paths) const {
  const std::vector<std::string> known = sources();
  std::set<std::string> all{known.begin(), known.end()};
  all.insert(paths.begin(), paths.end());
  if (all.size() > known.size()) {
    keys_->put(prefix_ + "sources", fmt::format("{}", fmt::join(all, {&path_separator, 1})));
  }
}

std::optional<std::string> file_records::replaceable(const std::string& path) const {
  return keys_->get(prefix_ + content_hash(path));
}

void file_records::set_replaceable(const std::string& path, const std::string& fingerprint) const {
  keys_->put(prefix_ + content_hash(path), fingerprint);
}

std::optional<file_attempt> file_records::last_attempt(const std::string& option) const {
  const std::vector<std::string> parts =
      split(keys_->get(attempts_prefix_ + option).value_or(""), path_separator);
  return parts.size() >= 4 ? std::optional{file_attempt{parts[0], parts[1], parts[2], parts[3]}}
                           : std::nullopt;
}

void file_records::set_last_attempt(const std::string& option, const file_attempt& made) const {
  keys_->put(attempts_prefix_ + option, made.path + path_separator + made.host + path_separator +
                                            made.version + path_separator + made.error);
}

void file_records::forget(key_value& keys, const std::string& run) {
  keys.erase_under("files." + run_token(run));
}

}  // namespace mkfan
