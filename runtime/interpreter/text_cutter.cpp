#include "runtime/interpreter/text_cutter.hpp"

#include "base/text.hpp"

namespace mkfan {
namespace {

/// Just after the last of the marks, or 0.
std::size_t end_of_last(std::string_view text, const std::vector<std::string_view>& marks) {
  std::size_t end = 0;
  for (const std::string_view mark : marks) {
    if (const std::size_t at = text.rfind(mark); at != std::string_view::npos) {
      end = std::max(end, at + mark.size());
    }
  }
  return end;
}

std::size_t best_end(std::string_view room) {
  static const std::vector<std::vector<std::string_view>> by_preference{
      {"\n\n", "\n\r\n", "\f"},
      {". ", ".\n", "? ", "?\n", "! ", "!\n", ".\" ", ".” ", "。", "？", "！", "।", "؟"},
      {"\n"},
      {" ", "\t"}};
  const std::size_t half = first_code_points(room, count_code_points(room) / 2).size();
  for (const std::vector<std::string_view>& marks : by_preference) {
    if (const std::size_t end = end_of_last(room, marks); end > half) {
      return end;
    }
  }
  return room.size();
}

}  // namespace

value_list cut_text(std::string_view text, std::size_t limit) {
  value_list parts;
  for (std::size_t from = 0; from < text.size();) {
    const std::string_view room = first_code_points(text.substr(from), limit);
    const std::size_t length = from + room.size() == text.size() ? room.size() : best_end(room);
    if (!trim(room.substr(0, length)).empty()) {  // A blank part is not worth a call.
      parts.emplace_back(value_list{from, from + length});
    }
    from += length;
  }
  return parts;
}

}  // namespace mkfan
