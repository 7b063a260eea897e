#include "client/store/roster.hpp"

#include <algorithm>

#include "base/os/clock.hpp"
#include "runtime/value/json.hpp"
#include "wire/journal/registry.hpp"

namespace mkfan {
namespace {

using namespace std::chrono_literals;

constexpr duration stays_fresh = 500ms;
constexpr duration answers_last = 3s;
constexpr duration overdue_after = 2 * enrolment_interval;
constexpr duration forgotten_after = 10min;

std::vector<worker_status> enrolled_workers(key_value& keys) {
  std::vector<worker_status> workers;
  for (const auto& [node, record] : registry::workers(keys)) {
    const value fields = parse_json(record).value_or(value{});
    workers.push_back({.name = fields["name"].text(),
                       .slots = static_cast<std::uint64_t>(fields["slots"].integer_or(0)),
                       .node = node,
                       .seen_ms = fields["seen_ms"].integer_or(0)});
  }
  return workers;
}

const worker_status* find_node(const std::vector<worker_status>& workers, const std::string& node) {
  const auto found = std::ranges::find(workers, node, &worker_status::node);
  return found != workers.end() ? &*found : nullptr;
}

bool is_older(const worker_status& worker, duration age) {
  return worker.seen_ms < to_ms(clock_now() - age);
}

}  // namespace

void enrol(key_value& keys, const worker_status& worker) {
  const value_map fields{{"name", worker.name}, {"slots", worker.slots}, {"seen_ms", to_ms(clock_now())}};
  registry::keep_worker(keys, worker.node, to_json(fields));
}

std::vector<worker_status> roster::read(const run_store& store) {
  const std::lock_guard lock{mutex_};
  const instant began = clock_now();
  if (began - read_at_ < stays_fresh) {
    return workers_;
  }
  std::vector<worker_status> workers;
  for (worker_status& each : enrolled_workers(*store.ports().keys)) {
    each.lost = is_older(each, overdue_after) && is_lost(store, each, began);
    if (each.lost && is_older(each, forgotten_after)) {
      registry::forget_worker(*store.ports().keys, each.node);
    } else {
      workers.push_back(std::move(each));
    }
  }
  // A worker whose store is full has no entry.
  if (std::ranges::all_of(workers, &worker_status::lost)) {
    for (const worker_status& each : roll_call(store, began - answers_last)) {
      if (find_node(workers, each.node) == nullptr) {
        workers.push_back(each);
      }
    }
  }
  read_at_ = clock_now();
  return workers_ = std::move(workers);
}

bool roster::is_lost(const run_store& store, const worker_status& worker, instant began) {
  if (const worker_status* before = find_node(workers_, worker.node);
      before != nullptr && before->lost && before->seen_ms == worker.seen_ms) {
    return true;
  }
  return find_node(roll_call(store, began - answers_last), worker.node) == nullptr &&
         find_node(roll_call(store, began), worker.node) == nullptr;
}

const std::vector<worker_status>& roster::roll_call(const run_store& store, instant since) {
  if (called_at_ < since) {
    answers_ = list_workers(store);
    called_at_ = clock_now();
  }
  return answers_;
}

}  // namespace mkfan
