#include "wire/journal/content_writer.hpp"

namespace mkfan {

void content_writer::flush() {
  for (const auto& [hash, content] : pending_) {
    store_->put(run_, hash, content);
  }
  pending_.clear();
}

std::string content_writer::store(const pb::Program& code) {
  std::string hash = make_payload(code.SerializeAsString(), 0, pending_).hash();
  flush();
  return hash;
}

}  // namespace mkfan
