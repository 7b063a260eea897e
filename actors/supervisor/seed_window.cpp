#include "actors/supervisor/seed_window.hpp"

namespace mkfan::supervising {

seed_window::seed_window(const pb::Group& group)
    : seeds_{group.seeds()},
      items_before_{group.seed_items()},
      items_now_{group.items()},
      alignment_{group} {}

std::optional<pb::Seed> seed_window::at(std::uint64_t index, recorder& records) {
  if (!alignment_.compare([&](std::uint64_t each) { return items_before_.at(each, records); },
                          [&](std::uint64_t each) { return items_now_.at(each, records); })) {
    return std::nullopt;
  }
  const std::optional<std::uint64_t> source = alignment_.seed_of(index);
  if (!source) {
    return pb::Seed{};
  }
  const std::string* encoded = seeds_.at(*source, records);
  if (encoded == nullptr) {
    return std::nullopt;
  }
  auto seed = parse<pb::Seed>(*encoded);
  if (seed.has_redo()) {
    seed.mutable_redo()->set_index(index);
  }
  return seed;
}

void seed_window::fetched(const std::string& hash, std::string_view bytes) {
  seeds_.fetched(hash, bytes);
  items_before_.fetched(hash, bytes);
  items_now_.fetched(hash, bytes);
}

}  // namespace mkfan::supervising
