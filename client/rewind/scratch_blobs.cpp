#include "client/rewind/scratch_blobs.hpp"

namespace mkfan {

void scratch_blobs::put(const std::string& /*run*/, const std::string& hash, std::string_view bytes) {
  const std::lock_guard lock{mutex_};
  temporary_file& file = file_ ? *file_ : file_.emplace();
  if (places_.try_emplace(hash, place{file.seek_end(), bytes.size()}).second) {
    file.append(bytes);
  }
}

std::string scratch_blobs::get(const std::string& run, const std::string& hash) {
  const std::lock_guard lock{mutex_};
  const auto found = places_.find(hash);
  if (found == places_.end()) {
    return stored_->get(run, hash);
  }
  std::string bytes(found->second.size, '\0');
  if (std::fread(bytes.data(), 1, bytes.size(), file_.value().from(found->second.offset)) != bytes.size()) {
    throw store_error{"cannot read a temporary file back"};
  }
  return bytes;
}

void scratch_blobs::remove(const std::string& /*run*/) {
  const std::lock_guard lock{mutex_};
  places_.clear();
  file_.reset();
}

}  // namespace mkfan
