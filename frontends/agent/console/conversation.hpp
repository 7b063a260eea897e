#pragma once

#include <optional>

#include "runtime/value/value.hpp"

namespace mkfan {

/// A machine that has passed its checks, and is in no file yet.
struct machine_draft {
  std::string name;
  std::string source;
};

/// What was said in the console, and its draft. Each is one JSON file.
struct conversation {
  struct turn {
    std::string message;
    std::string reply;
  };

  std::string path;
  std::vector<turn> turns;
  std::optional<machine_draft> draft;

  /// `{user, console}` for each of the latest turns, in about `most_chars`.
  [[nodiscard]] value_list recent(std::size_t most_chars) const;
  /// Whole or not at all, and for its owner only.
  void save() const;
};

/// Where the conversations about one workspace are kept.
[[nodiscard]] std::string conversations_folder(const std::string& state_folder, const std::string& workspace);
/// It has no file until it is saved.
[[nodiscard]] conversation new_conversation(const std::string& folder);
/// The one that was saved last. @throws input_error when there is none, or it is damaged.
[[nodiscard]] conversation latest_conversation(const std::string& folder);

}  // namespace mkfan
