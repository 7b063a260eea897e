#pragma once

#include <string>

namespace mkfan {

/// The source of frontends/python/mkfan/_keywords.py: a `TypedDict` for each group of the table of options,
/// one for the store's flags, and the shape of each keyword's value.
[[nodiscard]] std::string python_keywords();

}  // namespace mkfan
