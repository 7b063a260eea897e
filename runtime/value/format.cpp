#include "runtime/value/format.hpp"

#include <limits>

#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::string_view cut_mark = "…[truncated]";

/// Collects text until it is known to be longer than the limit.
class formatter {
public:
  formatter(chunk_source& chunks, std::size_t limit, attachments* attached)
      : chunks_{chunks}, limit_{limit}, attached_{attached} {}

  void write(const value& content) {
    if (const std::string* text = content.if_string()) {
      append(*text);
    } else if (content.is_list()) {
      write_lines(list_reader{content, chunks_});
    } else if (const auto label = attached_ != nullptr ? attached_->attach(content) : std::nullopt) {
      append(*label);
    } else if (!content.is_null()) {
      append(json_head(content, chunks_, room(), attached_));
    }
  }

  formatted finish() && {
    if (length_ <= limit_) {
      return {std::move(text_), false};
    }
    const std::size_t mark_length = count_code_points(cut_mark);
    std::string text{first_code_points(text_, limit_ > mark_length ? limit_ - mark_length : 0)};
    return {text.append(first_code_points(cut_mark, limit_)), true};
  }

private:
  [[nodiscard]] std::size_t room() const { return limit_ + 1 - length_; }

  void append(std::string_view text) {
    text = first_code_points(text, room());
    length_ += count_code_points(text);
    text_ += text;
  }

  void write_lines(list_reader list) {
    for (std::size_t index = 0; index < list.size() && room() > 0; ++index) {
      append((index == 0 ? "" : "\n") + std::to_string(index + 1) + ". ");
      write(list.at(index));
    }
  }

  chunk_source& chunks_;
  std::size_t limit_;
  attachments* attached_;
  std::string text_;
  std::size_t length_ = 0;
};

}  // namespace

formatted format_value(const value& content, chunk_source& chunks, std::size_t max_chars,
                       attachments* attached) {
  constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max() / 8;
  const std::size_t limit = max_chars == 0 ? no_limit : std::min(max_chars, no_limit);
  if (const std::string* text = content.if_string(); text != nullptr && text->size() <= limit) {
    return {*text, false};
  }
  formatter output{chunks, limit, attached};
  output.write(content);
  return std::move(output).finish();
}

}  // namespace mkfan
