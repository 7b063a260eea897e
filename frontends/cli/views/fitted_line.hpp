#pragma once

#include "base/display.hpp"
#include "runtime/value/value.hpp"

namespace mkfan {

/// A count in a document; 0 when it is absent.
[[nodiscard]] inline std::uint64_t as_count(const value& number) {
  return static_cast<std::uint64_t>(number.integer_or(0));
}

/// Coloured pieces of untrusted text, on a line that ends where the terminal does.
class fitted_line {
public:
  /// A `width` of 0 is no limit.
  fitted_line(std::size_t width, palette paint) : left_{width != 0 ? width : SIZE_MAX}, paint_{paint} {}

  fitted_line& add(std::string_view text, style look = style::plain) {
    if (left_ > 0 && !text.empty()) {
      const std::string shown = cut_to_width(printable_line(text), left_);
      left_ -= display_width(shown);
      text_ += paint_(look, shown);
    }
    return *this;
  }
  [[nodiscard]] std::size_t columns_left() const { return left_; }
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::size_t left_;
  palette paint_;
  std::string text_;
};

}  // namespace mkfan
