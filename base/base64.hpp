#pragma once

#include <string>
#include <string_view>

namespace mkfan {

/// Padded, with no line breaks. @pre `bytes` has under 1 GiB.
[[nodiscard]] std::string to_base64(std::string_view bytes);

}  // namespace mkfan
