#include "wire/nats/records.hpp"

#include "base/hash.hpp"
#include "wire/nats/packing.hpp"
#include "wire/ports/names.hpp"

namespace mkfan {
namespace {

constexpr char part = 'P';     // The size of the whole, then some of its bytes.
constexpr char held = 'H';     // The checksum, then the bytes.
constexpr char spilled = 'S';  // The checksum, then a name.

std::string part_name(const std::string& name, std::size_t offset) {
  return name + "." + std::to_string(offset);
}

std::optional<unpacked<1>> unpack_spilled(std::string_view record) {
  const auto found = unpack<1>(spilled, record);
  return found && is_valid_name(found->content) ? found : std::nullopt;
}

std::optional<std::string> if_intact(std::optional<std::string> bytes, std::uint64_t expected) {
  return bytes && checksum(*bytes) == expected ? std::move(bytes) : std::nullopt;
}

}  // namespace

void write_parts(const stream& parts, const std::string& name, std::string_view bytes) {
  const std::size_t step = parts.api().connection().part_bytes();
  const std::size_t count = bytes.empty() ? 1 : (bytes.size() + step - 1) / step;
  // From the end, so that every stored part leads on to a complete rest, whatever size an earlier writer
  // chose.
  for (std::size_t i = count; i-- > 0;) {
    parts.put(part_name(name, i * step), pack(part, {bytes.size()}, bytes.substr(i * step, step)));
  }
}

std::optional<std::string> read_parts(const stream& parts, const std::string& name) {
  std::string bytes;
  while (const auto message = parts.get(part_name(name, bytes.size()))) {
    const auto piece = unpack<1>(part, message->data);
    if (!piece) {
      break;
    }
    if (bytes.append(piece->content).size() >= piece->numbers[0]) {
      return bytes;
    }
    if (piece->content.empty()) {
      break;
    }
  }
  return std::nullopt;
}

std::string make_record(const stream& spill, std::string_view bytes) {
  if (bytes.size() <= spill.api().connection().part_bytes()) {
    return pack(held, {checksum(bytes)}, bytes);
  }
  const std::string name = unique_token();  // Not the hash: discarding one record must not damage its equal.
  write_parts(spill, name, bytes);
  return pack(spilled, {checksum(bytes)}, name);
}

std::optional<std::string> open_record(const stream& spill, std::string_view record) {
  if (const auto found = unpack<1>(held, record)) {
    return if_intact(std::string{found->content}, found->numbers[0]);
  }
  if (const auto found = unpack_spilled(record)) {
    return if_intact(read_parts(spill, std::string{found->content}), found->numbers[0]);
  }
  return std::nullopt;
}

void discard_record(const stream& spill, std::string_view record) {
  if (const auto found = unpack_spilled(record)) {
    spill.erase_under(std::string{found->content});
  }
}

}  // namespace mkfan
