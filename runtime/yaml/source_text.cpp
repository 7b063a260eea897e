#include "runtime/yaml/source_text.hpp"

#include <iconv.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace mkfan {
namespace {

/// A longer line is generated text that nobody reads, and copying it for each finding would be quadratic.
constexpr std::size_t longest_excerpt = 2'000;

std::string from_utf16(std::string bytes, const std::string& file) {
  std::string text(bytes.size() * 2, '\0');
  char* in = bytes.data();
  char* out = text.data();
  std::size_t in_left = bytes.size();
  std::size_t out_left = text.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  if (in_left != 0) {
    throw input_error{diagnostic{.code = "bad-encoding",
                                 .where = {file},
                                 .message = "the file starts as UTF-16 but is not valid UTF-16",
                                 .remedy = "save it as UTF-8"}};
  }
  text.resize(text.size() - out_left);
  return text;
}

std::string decode(std::string_view bytes, const std::string& file) {
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    return from_utf16(std::string{bytes}, file);
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  while (bytes.starts_with(byte_order_mark)) {
    bytes.remove_prefix(byte_order_mark.size());
  }
  return std::string{bytes};
}

}  // namespace

source_text::source_text(std::string_view bytes, std::string file) : file_{std::move(file)} {
  if (bytes.size() > limits::document_bytes) {
    throw input_error{diagnostic{
        .code = "too-large",
        .where = {file_},
        .message = "the file is larger than " + std::to_string(limits::document_bytes >> 20) + " MiB",
        .remedy = "keep long lists in a file of their own, and pass it as an input"}};
  }
  char previous = '\0';
  for (const char each : decode(bytes, file_)) {
    if (each == '\r' || (each == '\n' && previous != '\r')) {
      text_ += '\n';
      line_starts_.push_back(text_.size());
    } else if (each != '\n') {
      text_ += each;
    }
    previous = each;
  }
  if (const std::size_t bad = std::min(find_invalid_utf8(text_).value_or(text_.size()), text_.find('\0'));
      bad < text_.size()) {
    throw input_error{
        at(bad,
           {.code = "bad-encoding", .message = "the file is not UTF-8 text", .remedy = "save it as UTF-8"})};
  }
}

diagnostic source_text::at(std::size_t offset, diagnostic finding) const {
  offset = std::min(offset, text_.size());
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  const std::size_t start = *(next - 1);
  const std::size_t end = next == line_starts_.end() ? text_.size() : *next - 1;
  const std::string_view line = std::string_view{text_}.substr(start, end - start);
  finding.where = {file_, static_cast<std::size_t>(next - line_starts_.begin()), offset - start + 1};
  if (line.size() <= longest_excerpt) {
    finding.where.column = count_code_points(line.substr(0, offset - start)) + 1;
    finding.excerpt = to_valid_utf8(line);
  }
  return finding;
}

}  // namespace mkfan
