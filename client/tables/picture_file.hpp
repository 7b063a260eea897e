#pragma once

#include <tl/expected.hpp>

#include "runtime/value/value.hpp"

namespace mkfan {

/// The media type and the size of a PNG, JPEG, GIF or WebP file, whatever it is called; or why it is not a
/// whole one. It decodes no pixels.
[[nodiscard]] tl::expected<picture, std::string> inspect_picture(std::string_view bytes);

}  // namespace mkfan
