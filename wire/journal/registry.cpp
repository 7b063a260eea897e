#include "wire/journal/registry.hpp"

#include <fmt/format.h>

#include "base/os/clock.hpp"
#include "base/os/random.hpp"
#include "base/text.hpp"
#include "wire/ports/names.hpp"

namespace mkfan::registry {
namespace {

/// Unique, and sorts by time.
std::string token() {
  return fmt::format("{:016x}{:08x}", clock_now().count(), secure_random() >> 32);
}

std::string run_of(const std::string& key) {
  return run_of_token(split(key, '.').at(1));
}

std::string key_of(const char* kind, const std::string& run) {
  return fmt::format("{}.{}", kind, run_token(run));
}

}  // namespace

void add_run(key_value& keys, const std::string& run) {
  keys.put(key_of("run", run), "1");
}

bool has_run(key_value& keys, const std::string& run) {
  return keys.get(key_of("run", run)).has_value();
}

std::vector<std::string> all_runs(key_value& keys) {
  std::vector<std::string> runs;
  for (const auto& [key, content] : keys.list("run")) {
    runs.push_back(run_of(key));
  }
  return runs;
}

void mark_open(key_value& keys, const std::string& run) {
  keys.put(key_of("open", run) + "." + token(), "1");
}

key_lists open_runs(key_value& keys) {
  key_lists runs;
  for (const auto& [key, content] : keys.list("open")) {
    runs[run_of(key)].push_back(key);
  }
  return runs;
}

std::string post_control(key_value& keys, const std::string& run, const pb::Control& control) {
  std::string key = key_of("inbox", run) + "." + token();
  keys.put(key, control.SerializeAsString());
  return key;
}

std::vector<control_request> controls(key_value& keys) {
  std::vector<control_request> found;
  for (const auto& [key, content] : keys.list("inbox")) {
    if (pb::Control control; control.ParseFromString(content)) {
      found.push_back({run_of(key), key, std::move(control)});
    }
  }
  return found;
}

void clear_controls(key_value& keys, const std::string& run) {
  keys.erase_under(key_of("inbox", run));
}

void keep_summary(key_value& keys, const std::string& run, std::string_view summary) {
  keys.put(key_of("summary", run), summary);
}

std::map<std::string, std::string> summaries(key_value& keys) {
  std::map<std::string, std::string> found;
  for (auto& [key, content] : keys.list("summary")) {
    found.emplace(run_of(key), std::move(content));
  }
  return found;
}

void forget_summary(key_value& keys, const std::string& run) {
  keys.erase(key_of("summary", run));
}

void keep_worker(key_value& keys, const std::string& node, std::string_view record) {
  keys.put("worker." + node, record);
}

std::map<std::string, std::string> workers(key_value& keys) {
  std::map<std::string, std::string> found;
  for (auto& [key, content] : keys.list("worker")) {
    found.emplace(key.substr(key.find('.') + 1), std::move(content));
  }
  return found;
}

void forget_worker(key_value& keys, const std::string& node) {
  keys.erase("worker." + node);
}

void forget_run(key_value& keys, const std::string& run) {
  clear_controls(keys, run);
  keys.erase_under(key_of("open", run));
  forget_summary(keys, run);
  keys.erase(key_of("run", run));
}

}  // namespace mkfan::registry
