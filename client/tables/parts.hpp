#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "base/diagnostic.hpp"
#include "base/text.hpp"
#include "client/tables/byte_source.hpp"

namespace mkfan {

/// Which of `names` the file's part is, in any case. `noun` is "sheet" or "table".
/// @throws input_error, with the names that there are.
[[nodiscard]] inline std::size_t find_part(const input_file& file, const std::vector<std::string>& names,
                                           std::string_view noun) {
  const auto found = std::ranges::find(names, ascii_lower(file.part), ascii_lower);
  if (found != names.end()) {
    return static_cast<std::size_t>(found - names.begin());
  }
  throw input_error{
      {.code = "unknown-part",
       .where = {file.name},
       .message = names.empty() ? fmt::format("the file has no {}", noun)
                  : file.part.empty()
                      ? fmt::format("the file has more than one {}", noun)
                      : fmt::format("the file has no {} '{}'", noun, to_valid_utf8(file.part)),
       .remedy = names.empty() ? "" : fmt::format("end the path in one of: #{}", fmt::join(names, ", #"))}};
}

}  // namespace mkfan
