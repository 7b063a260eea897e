#pragma once

#include "runtime/value/value.hpp"

namespace mkfan {

/// What a prompt's text cannot hold, gathered while its values are formatted.
struct attachments {
  std::vector<picture> pictures;  ///< In order of first appearance.
  std::optional<unreadable> missing;

  /// How the text refers to picture `index`.
  [[nodiscard]] static std::string label(std::size_t index) {
    return "[picture " + std::to_string(index + 1) + "]";
  }

  /// The text that stands for `content`. Nothing unless it is a picture or unreadable.
  [[nodiscard]] std::optional<std::string> attach(const value& content) {
    if (const unreadable* lack = content.if_unreadable()) {
      missing = missing.value_or(*lack);
      return "";
    }
    const picture* shown = content.if_picture();
    if (shown == nullptr) {
      return std::nullopt;
    }
    const auto [place, is_new] = places_.try_emplace(shown->hash, pictures.size());
    if (is_new) {
      pictures.push_back(*shown);
    }
    return label(place->second);
  }

private:
  std::map<std::string, std::size_t> places_;
};

}  // namespace mkfan
