#pragma once

#include <variant>

#include "wire/codec/values.hpp"
#include "wire/ports/ports.hpp"

/// What a supervisor asks of the world. Its shell performs them in order.
namespace mkfan::supervising {

struct publish {
  std::string subject;
  std::string message;
};

/// Store the blobs, then the entry, repeating while the outcome is unknown; then call `appended`.
struct append {
  position at = 0;
  std::string entry;
  blob_set blobs;
};

/// Read a blob of the run, then call `fetched`.
struct fetch {
  std::string hash;
};

/// An inbox entry is in the journal, and can go.
struct erase_key {
  std::string key;
};

/// For the log.
struct notice {
  std::string text;
  bool is_warning = false;
};

/// The last effect.
struct retire {
  enum { ended, handed_over, deposed } why = ended;
};

using effect = std::variant<publish, append, fetch, erase_key, notice, retire>;

}  // namespace mkfan::supervising
