#include "base/assert.hpp"
#include "base/text.hpp"
#include "tests/fuzz/target.hpp"
#include "wire/codec/envelope.hpp"
#include "wire/codec/values.hpp"
#include "wire/journal/replay.hpp"

namespace mkfan::fuzz {
namespace {

void read_as_envelope(std::string_view bytes) {
  const auto opened = open_envelope(bytes);
  MKFAN_ASSERT(opened ? opened->version() == wire_version : !find_invalid_utf8(opened.error()));
}

void read_as_value(std::string_view bytes) {
  std::string encoded;
  try {
    encoded = encode_value(decode_value(bytes));
  } catch (const malformed&) {
    return;
  }
  MKFAN_ASSERT(encode_value(decode_value(encoded)) == encoded);
}

void read_as_journal_entry(std::string_view bytes) {
  try {
    stored_run run{.id = "fuzz"};
    apply_entry(run, decode_entry(run.id, 1, bytes), bytes.size());
    static_cast<void>(run_state{run.state.snapshot()});
  } catch (const store_error&) {
    return;
  }
}

}  // namespace

/// Bytes from the network or a store are decoded, or refused in the way that each decoder promises.
void try_input(std::string_view bytes) {
  read_as_envelope(bytes);
  read_as_value(bytes);
  read_as_journal_entry(bytes);
}

}  // namespace mkfan::fuzz
