#include "base/text.hpp"
#include "client/tables/formats.hpp"
#include "runtime/value/json_builder.hpp"

namespace mkfan {
namespace {

/// A `text_source` as RapidJSON's Stream concept, which dictates the names.
class json_stream {
public:
  using Ch = char;

  explicit json_stream(text_source& source) : source_{source} {}

  char Peek() {
    if (unread_.empty()) {
      source_.check_row_size(offset_ - row_offset_, row_line_);
      read_block();
    }
    return unread_.empty() ? '\0' : unread_.front();
  }

  char Take() {
    const char taken = Peek();
    if (taken != '\0') {
      unread_.remove_prefix(1);
      ++offset_;
      line_ += taken == '\n' ? 1 : 0;
      column_ = taken == '\n' ? 1 : column_ + count_code_points({&taken, 1});
    }
    return taken;
  }

  [[nodiscard]] std::size_t Tell() const { return offset_; }

  // Only parsing in place writes.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*c*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  /// Moves past white space, and past `token` if that is next.
  bool skip(char token) {
    rapidjson::SkipWhitespace(*this);
    return Peek() == token && Take() == token;
  }

  value read_row() {
    row_offset_ = offset_;
    row_line_ = line_;
    const auto result =
        reader_.Parse<json_builder::flags | rapidjson::kParseStopWhenDoneFlag>(*this, builder_);
    if (result.IsError()) {
      refuse(builder_.explain(result).message, "fix the JSON here");
    }
    source_.check_row_size(offset_ - row_offset_, row_line_);
    return builder_.take();
  }

  [[noreturn]] void refuse(const std::string& cause, const std::string& remedy) const {
    throw input_error{diagnostic{.code = "bad-json",
                                 .where = {source_.name(), line_, column_},
                                 .message = "not a JSON list: " + cause,
                                 .remedy = remedy}};
  }

private:
  void read_block() {
    for (bool more_follows = true; more_follows && unread_.empty();) {
      const std::string_view next = source_.next_block();
      more_follows = !next.empty();
      block_.erase(0, settled_).append(next);
      settled_ = replace_lone_surrogates(block_, more_follows);
      unread_ = std::string_view{block_}.substr(0, settled_);
    }
  }

  text_source& source_;
  rapidjson::Reader reader_;
  json_builder builder_{non_finite::as_null};
  std::string block_;
  std::size_t settled_ = 0;  ///< The rest of `block_` is an escape that the next block may go on with.
  std::string_view unread_;
  std::size_t offset_ = 0;
  std::size_t line_ = 1;
  std::size_t column_ = 1;
  std::size_t row_offset_ = 0;
  std::size_t row_line_ = 1;
};

[[noreturn]] void refuse_line(const text_source& source, std::string_view line, const json_error& error) {
  const std::string_view text = trim(line);
  const bool spans_lines = text == "{" || text == "[" || text.ends_with(',');
  throw input_error{diagnostic{
      .code = "bad-json",
      .where = {source.name(), source.line_number(), count_code_points(line.substr(0, error.offset)) + 1},
      .message = "this line is not JSON: " + error.message,
      .remedy = spans_lines ? "put one whole value on each line, or name the file .json if it is one list"
                            : "each line holds one JSON value: no comment, code fence or trailing comma",
      .excerpt = std::string{line}}};
}

}  // namespace

void read_json_lines(const input_file& file, row_feed& rows) {
  text_source source{file, rows.options.encoding};
  std::optional<std::string_view> line;
  while (!rows.full() && (line = source.next_line())) {
    if (trim_start(*line).empty()) {
      continue;
    }
    auto row = parse_input_json(*line);
    if (!row) {
      refuse_line(source, *line, row.error());
    }
    rows.add(std::move(*row));
  }
}

void read_json_array(const input_file& file, row_feed& rows) {
  text_source source{file, rows.options.encoding};
  constexpr const char* or_json_lines =
      "put the rows in one list, or name the file .jsonl if it has one on each line";
  json_stream stream{source};
  if (!stream.skip('[')) {
    stream.refuse("the file does not start with '['", or_json_lines);
  }
  for (bool first = true; !rows.full() && !stream.skip(']'); first = false) {
    if (!first && !stream.skip(',')) {
      stream.refuse("',' or ']' must follow a row", "add it, and check that the file is complete");
    }
    if (stream.skip(']')) {
      stream.refuse("a comma follows the last row", "remove the comma");
    }
    rows.add(stream.read_row());
  }
  if (!rows.full() && !stream.skip('\0')) {
    stream.refuse("more text follows the list", or_json_lines);
  }
}

}  // namespace mkfan
