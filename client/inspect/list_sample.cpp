#include "client/inspect/list_sample.hpp"

#include <algorithm>

#include "base/hash.hpp"
#include "runtime/value/json.hpp"
#include "wire/codec/values.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

std::string sample_prefix(const std::string& run) {
  return "sample." + run_token(run);
}

std::uint64_t count_in(const value& number) {
  return static_cast<std::uint64_t>(number.integer_or(0));
}

}  // namespace

bool reservoir::offer() {
  const std::pair row{checksum(std::to_string(offered_), checksum(std::to_string(seed_))), offered_};
  ++offered_;
  if (drawn_.size() == size_) {
    if (drawn_.empty() || drawn_.top() < row) {
      return false;
    }
    drawn_.pop();
  }
  drawn_.push(row);
  return true;
}

std::vector<std::uint64_t> reservoir::places() && {
  std::vector<std::uint64_t> found;
  for (; !drawn_.empty(); drawn_.pop()) {
    found.push_back(drawn_.top().second);
  }
  std::ranges::sort(found);
  return found;
}

value list_sample::document() const {
  value_map by_key;
  for (const auto& [key, length] : lengths) {
    by_key.set(key, length);
  }
  return value_map{{"size", size}, {"seed", seed}, {"of", std::move(by_key)}};
}

std::vector<std::uint64_t> list_sample::places(const pb::Group& fan_out, const pb::Manifest& manifest) const {
  const pb::Manifest::Input* input = input_of(fan_out, manifest);
  const auto list = input != nullptr ? lengths.find(input->key()) : lengths.begin();
  if (list == lengths.end() || fan_out.width() != size || fan_out.items().empty()) {
    return {};
  }
  // A list that the run made lines up with the inputs, as in a join, if they do with each other.
  const auto lines_up = [&](const auto& other) { return other.second == list->second; };
  if (input == nullptr && !std::ranges::all_of(lengths, lines_up)) {
    return {};
  }
  reservoir again{size, seed};
  while (again.offered() < list->second) {
    again.offer();
  }
  return std::move(again).places();
}

void keep_sample(key_value& keys, const std::string& run, const std::string& digest,
                 const list_sample& drawn) {
  keys.put(sample_prefix(run) + "." + digest, to_json(drawn.document()));
}

std::optional<list_sample> find_sample(key_value& keys, const pb::Manifest& manifest) {
  // Each sample leaves a caveat, which spares other runs the trip to the store.
  const std::optional<std::string> stored =
      manifest.caveats().empty() ? std::nullopt
                                 : keys.get(sample_prefix(manifest.run()) + "." + manifest.digest());
  if (!stored) {
    return std::nullopt;
  }
  const value read = parse_json(*stored).value_or(value{});
  list_sample found{.size = count_in(read["size"]), .seed = count_in(read["seed"])};
  for (const auto& [key, length] : read["of"].entries()) {
    found.lengths.emplace(key, count_in(length));
  }
  return found;
}

void forget_sample(key_value& keys, const std::string& run) {
  keys.erase_under(sample_prefix(run));
}

const pb::Manifest::Input* input_of(const pb::Group& fan_out, const pb::Manifest& manifest) {
  const auto found =
      std::ranges::find(manifest.inputs(), digest_of(fan_out.items()), &pb::Manifest::Input::digest);
  return found != manifest.inputs().end() ? &*found : nullptr;
}

}  // namespace mkfan
