#include "actors/worker/cache_writer.hpp"

namespace mkfan::working {
namespace {

constexpr duration longest_write = std::chrono::seconds{5};
constexpr std::size_t most_writes = 4096;

}  // namespace

void cache_writer::write(task_key task) {
  auto entry = unstored_.extract(task);
  if (!entry || (has_stalled() && writing_ >= most_writes)) {
    return;
  }
  if (writing_++ == 0) {
    moved_at_ = context_.now;
  }
  context_.effects.emplace_back(std::move(entry.mapped()));
}

void cache_writer::write_all() {
  while (!unstored_.empty()) {
    write(unstored_.begin()->first);
  }
}

void cache_writer::written() {
  writing_ -= writing_ > 0 ? 1 : 0;  // It may be an earlier session's.
  moved_at_ = context_.now;
}

bool cache_writer::is_backed_up() const {
  return writing_ >= most_writes && !has_stalled();
}

bool cache_writer::has_stalled() const {
  return writing_ > 0 && context_.now >= moved_at_ + longest_write;
}

instant cache_writer::next_wake() const {
  return writing_ > 0 && !has_stalled() ? moved_at_ + longest_write : never;
}

}  // namespace mkfan::working
