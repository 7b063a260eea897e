#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace mkfan {

/// Types have DuckDB's names, but for this one.
inline constexpr std::string_view percent_type = "PERCENT";
inline constexpr std::string_view date_type = "DATE";
inline constexpr std::string_view time_type = "TIME";
inline constexpr std::string_view timestamp_type = "TIMESTAMP";

/// What an output needs in order to give an input's columns back as they were. Empty for input that is no
/// table.
struct table_origin {
  std::vector<std::string> headers;
  std::vector<std::string> types;  ///< None, or one for each header. Empty where the values tell it.
  bool has_byte_order_mark = false;
};

}  // namespace mkfan
