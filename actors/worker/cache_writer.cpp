#include "actors/worker/cache_writer.hpp"

namespace mkfan::working {
namespace {

constexpr duration longest_write = std::chrono::seconds{5};
constexpr std::size_t most_writes = 4096;

}  // namespace

void cache_writer::write(task_key task) {
  auto entry = unstored_.extract(task);
  if (!entry || (has_stalled() && writing_.size() >= most_writes)) {
    return;
  }
  if (writing_.empty()) {
    moved_at_ = context_.now;
  }
  writing_.emplace(entry.mapped().job.number, entry.mapped().claim);
  context_.effects.emplace_back(std::move(entry.mapped()));
}

void cache_writer::write_all() {
  while (!unstored_.empty()) {
    write(unstored_.begin()->first);
  }
}

std::optional<std::uint64_t> cache_writer::written(std::uint64_t job) {
  moved_at_ = context_.now;
  const auto oldest = writing_.lower_bound(job);
  return oldest != writing_.end() && oldest->first == job ? std::optional{writing_.extract(oldest).mapped()}
                                                          : std::nullopt;
}

bool cache_writer::is_backed_up() const {
  return writing_.size() >= most_writes && !has_stalled();
}

bool cache_writer::has_stalled() const {
  return !writing_.empty() && context_.now >= moved_at_ + longest_write;
}

instant cache_writer::next_wake() const {
  return !writing_.empty() && !has_stalled() ? moved_at_ + longest_write : never;
}

}  // namespace mkfan::working
