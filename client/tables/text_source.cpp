#include "client/tables/text_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <utility>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "client/tables/compression.hpp"

namespace mkfan {
namespace {

constexpr std::size_t block_bytes = 16U << 10;
constexpr std::size_t most_growth = 4;  ///< UTF-8 bytes for one byte of another encoding.
constexpr std::string_view byte_order_mark = "\uFEFF";

}  // namespace

text_source::text_source(const input_file& file, std::string encoding)
    : text_source{file.name, open_content(file), std::move(encoding)} {}

text_source::text_source(std::string name, byte_source bytes, std::string encoding)
    : name_{std::move(name)}, encoding_{std::move(encoding)}, source_{std::move(bytes)} {
  iconv_t converter = iconv_open("UTF-8", encoding_.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw input_error{diagnostic{.code = "unknown-encoding",
                                 .message = fmt::format("unknown encoding '{}'", encoding_),
                                 .remedy = "use a name from 'iconv --list', such as windows-1252 or utf-16"}};
  }
  converter_.reset(converter);
}

std::string_view text_source::next_block() {
  block_.clear();
  while (block_.empty()) {
    if (undecodable_) {  // Only now, so that --limit can stop short of the bad line.
      refuse_bytes();
    }
    if (!read_more() && bytes_.empty()) {
      break;
    }
    decode();
    unify_line_ends();
  }
  block_end_line_ += static_cast<std::size_t>(std::count(block_.begin(), block_.end(), '\n'));
  return block_;
}

std::optional<std::string_view> text_source::next_line() {
  line_.clear();
  for (;;) {
    const std::size_t end = unread_.find('\n');
    line_ += unread_.substr(0, end);
    check_row_size(line_.size(), line_number_ + 1);
    if (end != std::string_view::npos) {
      unread_.remove_prefix(end + 1);
      break;
    }
    if (unread_ = next_block(); unread_.empty()) {
      if (line_.empty()) {
        return std::nullopt;
      }
      break;
    }
  }
  ++line_number_;
  return line_;
}

void text_source::check_row_size(std::size_t bytes, std::size_t line) const {
  if (bytes > limits::row_bytes) {
    throw input_error{
        diagnostic{.code = "row-too-large",
                   .where = {name_, line},
                   .message = fmt::format("a row is larger than {} MiB", limits::row_bytes >> 20),
                   .remedy = "look for a quote that is never closed, or split the row"}};
  }
}

bool text_source::read_more() {
  const std::size_t kept = bytes_.size();
  bytes_.resize(kept + block_bytes);
  bytes_.resize(kept + (at_end_ ? 0 : source_(std::span{bytes_}.subspan(kept))));
  at_end_ = bytes_.size() == kept;
  return !at_end_;
}

void text_source::decode() {
  block_.resize(bytes_.size() * most_growth);
  char* in = bytes_.data();
  char* out = block_.data();
  std::size_t in_left = bytes_.size();
  std::size_t out_left = block_.size();
  if (iconv(converter_.get(), &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1)) {
    // A character that a block cuts in two is finished by the next, if there is one.
    undecodable_ = errno == EILSEQ || (errno == EINVAL && at_end_);
  }
  bytes_.erase(0, bytes_.size() - in_left);
  block_.resize(block_.size() - out_left);

  // iconv lets NUL bytes through, and numbers beyond Unicode.
  const std::size_t bad = std::min(block_.find('\0'), find_invalid_utf8(block_).value_or(std::string::npos));
  if (bad != std::string::npos) {
    undecodable_ = true;
    block_.resize(bad);
  }
  if (std::exchange(at_start_, false) && block_.starts_with(byte_order_mark)) {
    block_.erase(0, byte_order_mark.size());
    has_byte_order_mark_ = true;
  }
}

void text_source::unify_line_ends() {
  if (!after_carriage_return_ && block_.find('\r') == std::string::npos) {
    return;
  }
  std::size_t kept = 0;
  for (const char c : block_) {
    if (c != '\n' || !after_carriage_return_) {
      block_[kept++] = c == '\r' ? '\n' : c;
    }
    after_carriage_return_ = c == '\r';
  }
  block_.resize(kept);
}

void text_source::refuse_bytes() const {
  throw input_error{
      diagnostic{.code = "bad-encoding",
                 .where = {name_, block_end_line_},
                 .message = fmt::format("this line holds bytes that are not {} text, or a NUL", encoding_),
                 .remedy = advise("name-encoding")}};
}

}  // namespace mkfan
