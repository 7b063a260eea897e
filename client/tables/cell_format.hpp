#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/value/value.hpp"

/// A workbook keeps a date, a percentage or a padded code as a number with a format. Pure.
namespace mkfan {

struct cell_format {
  enum class kind { number, date, time, duration, percent, padded };

  kind shows = kind::number;
  std::string pattern;  ///< Of `padded`: zeros, with the marks between them.
};

/// Of a format that the workbook spells out, such as `d/m/yyyy`.
[[nodiscard]] cell_format parse_cell_format(std::string_view code);
/// Of one that it only numbers.
[[nodiscard]] cell_format builtin_cell_format(int id);

struct shown_cell {
  value content;
  std::string_view type;  ///< As `table_origin` has it. Empty for a number or a text.
};

/// A number to the 15 digits that a sheet shows, a date or a time in ISO form, and the rest as text.
[[nodiscard]] shown_cell show_number(double number, const cell_format& format, bool counts_from_1904);

/// The number that `show_number` would show as `text`, in a workbook that counts from 1900.
[[nodiscard]] std::optional<double> number_behind(std::string_view text, std::string_view type);

/// Text for libxlsxwriter, so that it reads back the same. That library ends a text at a NUL, leaves what
/// looks like an escape as it is, and takes a text between `<r>` and `</r>` for XML.
[[nodiscard]] std::string escape_cell(std::string_view text);
/// With each `_x000D_` as its character.
[[nodiscard]] std::string unescape_cell(std::string_view text);

}  // namespace mkfan
