#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/diagnostic.hpp"

namespace mkfan {

/// A file's text as UTF-8, without a byte order mark and with LF ending each line.
class source_text {
public:
  /// Takes UTF-8, or UTF-16 with a byte order mark. @throws input_error for any other bytes.
  source_text(std::string_view bytes, std::string file);

  [[nodiscard]] const std::string& text() const { return text_; }
  /// `finding` with the place and the excerpt of the byte at `offset`.
  [[nodiscard]] diagnostic at(std::size_t offset, diagnostic finding) const;

private:
  std::string file_;
  std::string text_;
  std::vector<std::size_t> line_starts_{0};
};

}  // namespace mkfan
