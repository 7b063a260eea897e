#pragma once

#include <tl/expected.hpp>

#include "runtime/value/value.hpp"

namespace mkfan {

/// The JSON that a model meant as its answer: the whole reply, or the one object or array that stands in its
/// prose. Where there is a doubt, it gives the reason instead, as words that follow "the reply".
[[nodiscard]] tl::expected<value, std::string> json_in_reply(std::string_view reply);

}  // namespace mkfan
