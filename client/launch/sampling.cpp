#include "client/launch/sampling.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "wire/codec/values.hpp"

namespace mkfan {
namespace {

bool is_run_over(const machine& top, const std::string& key) {
  return std::ranges::any_of(top.states, [&](const machine_state& state) {
    return state.over && std::ranges::count(state.over->placeholders, key, &placeholder::path) != 0;
  });
}

bool is_read_by_rows(const machine& top, const std::string& key) {
  return std::ranges::any_of(top.states, [&](const machine_state& state) {
    return state.over && std::ranges::count(state.reads(), key, &placeholder::path) != 0;
  });
}

}  // namespace

std::set<std::string> lists_to_sample(const run_options& options, const machine& top) {
  if (!options.sample) {
    if (options.seed && !options.agree) {
      throw input_error{{.code = "bad-usage",
                         .message = "a seed was given, and no sample",
                         .remedy = advise("add-sample")}};
    }
    return {};
  }
  std::set<std::string> keys;
  std::set<std::string> shared;
  for (const named_file& list : options.lists) {
    (is_read_by_rows(top, list.name) && !is_run_over(top, list.name) ? shared : keys).insert(list.name);
  }
  for (const auto& [path, content] : options.values) {
    if (content.if_list() != nullptr && is_run_over(top, path)) {
      keys.insert(path);
    }
  }
  if (keys.empty() && shared.empty()) {
    throw input_error{{.code = "bad-usage",
                       .message = "there is no list to draw a sample from",
                       .remedy = advise("sample-needs-list")}};
  }
  return keys.empty() ? shared : keys;
}

void row_sampler::offer(const value& row, std::string_view picture) {
  if (const std::uint64_t place = offered(); reservoir_.offer()) {
    candidates_.add(std::to_string(place));
    candidates_.add(encode_value(row));
    candidates_.add(picture);
  }
}

void row_sampler::finish(const sink& take) && {
  const std::vector<std::uint64_t> drawn = std::move(reservoir_).places();
  for (std::uint64_t offset = 0; offset < candidates_.end();) {
    const std::uint64_t place = std::stoull(candidates_.read(offset));
    const std::string row = candidates_.read(offset);
    std::string picture = candidates_.read(offset);
    if (std::ranges::binary_search(drawn, place)) {
      take(decode_value(row), std::move(picture));
    }
  }
}

}  // namespace mkfan
