#pragma once

#include <functional>
#include <string_view>

#include "client/tables/byte_source.hpp"

namespace mkfan {

/// An element's start. Names are without their namespaces.
struct xml_tag {
  std::string_view name;
  const char** attributes;

  /// Empty if it has none of that name.
  [[nodiscard]] std::string_view operator[](std::string_view attribute) const;
};

struct xml_listener {
  std::function<void(const xml_tag&)> on_start;
  /// `text` is what came since the last tag.
  std::function<void(std::string_view name, std::string_view text)> on_end = [](auto /*name*/,
                                                                                auto /*text*/) {};
  std::function<bool()> wants_more = [] { return true; };
};

/// Streams a document. What the listener throws comes out here.
/// @throws input_error, naming `file`, for bad XML, a DOCTYPE, or a tag, text or nesting past the limits.
void read_xml(const std::string& file, const byte_source& source, const xml_listener& listener);

}  // namespace mkfan
