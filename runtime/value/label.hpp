#pragma once

#include <string>
#include <string_view>

#include "runtime/value/value.hpp"

/// When two answers are the same. The values must be wholly in memory.
namespace mkfan {

/// Equal for texts that differ only in case, or in how their accents are composed.
[[nodiscard]] std::string case_folded(std::string_view text);

/// What an object has under `name`: a key, or else a dotted path. Null if it has nothing there.
[[nodiscard]] const value* find_field(const value& content, std::string_view name);

/// Text without its outer blanks, null as nothing, and all else as JSON.
[[nodiscard]] std::string label_text(const value& content);

/// Equal for labels that differ only in case, in outer blanks, in the order of an object's keys, or as 1, 1.0
/// and "1" do.
[[nodiscard]] std::string label_identity(const value& content);

}  // namespace mkfan
