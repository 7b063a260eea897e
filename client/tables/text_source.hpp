#pragma once

#include <iconv.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/diagnostic.hpp"
#include "client/tables/byte_source.hpp"

namespace mkfan {

/// Bytes as valid UTF-8 with no byte order mark and with every line
/// ending in LF. Read it by blocks or by lines, not both. Every failure throws `input_error`.
class text_source {
public:
  text_source(std::string name, byte_source bytes, std::string encoding);
  text_source(const input_file& file, std::string encoding);

  /// Empty at the end. Valid until the next call.
  [[nodiscard]] std::string_view next_block();
  /// Without its LF. Valid until the next call.
  [[nodiscard]] std::optional<std::string_view> next_line();

  [[nodiscard]] const std::string& name() const { return name_; }
  /// Once some text has been read.
  [[nodiscard]] bool has_byte_order_mark() const { return has_byte_order_mark_; }
  /// The number of the line that `next_line` gave last.
  [[nodiscard]] std::size_t line_number() const { return line_number_; }
  /// Refuses the row that starts on `line`, if it has grown past `limits::row_bytes`.
  void check_row_size(std::size_t bytes, std::size_t line) const;

private:
  bool read_more();
  void decode();
  void unify_line_ends();
  [[noreturn]] void refuse_bytes() const;

  std::string name_;
  std::string encoding_;
  byte_source source_;
  std::unique_ptr<void, int (*)(iconv_t)> converter_{nullptr, iconv_close};

  std::string bytes_;  ///< Read and not yet decoded.
  std::string block_;
  std::size_t block_end_line_ = 1;
  bool at_start_ = true;
  bool at_end_ = false;
  bool has_byte_order_mark_ = false;
  bool after_carriage_return_ = false;
  bool undecodable_ = false;  ///< What follows `block_` is not text.

  std::string_view unread_;  ///< The part of `block_` that `next_line` has not reached.
  std::string line_;
  std::size_t line_number_ = 0;
};

}  // namespace mkfan
