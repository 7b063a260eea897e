#include "workers/providers/reply_stream.hpp"

#include <algorithm>

#include "workers/providers/reply_json.hpp"

namespace mkfan {
namespace {

std::string_view take_line(std::string_view& rest) {
  const std::string_view line = rest.substr(0, rest.find_first_of("\r\n"));
  rest.remove_prefix(line.size());
  rest.remove_prefix(rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, rest.size()));
  return line;
}

/// A comment, or a field of server-sent events that says nothing which the data does not.
bool is_framing(std::string_view line) {
  return line.starts_with(':') || line.starts_with("event:") || line.starts_with("id:") ||
         line.starts_with("retry:");
}

class stream_reader {
public:
  void read_line(std::string_view line) {
    if (line.find_first_not_of(" \t") == line.npos) {
      end_event();
    } else if (line.starts_with("data:")) {
      is_stream_ = true;
      read_data(line.substr(line.starts_with("data: ") ? 6 : 5));
    } else if (!is_framing(line) && !add_event(line)) {
      stream_.is_damaged = true;
    }
  }

  [[nodiscard]] bool has_ended() const {
    return stream_.says_done || stream_.is_damaged || !stream_.error.is_null();
  }

  [[nodiscard]] std::optional<reply_stream> finish() && {
    end_event();
    return is_stream_ ? std::optional{std::move(stream_)} : std::nullopt;
  }

private:
  /// An event's data may span lines, and some servers leave out the blank line between events.
  void read_data(std::string_view data) {
    if (data.starts_with("[DONE]")) {
      stream_.says_done = true;
    } else if (!data.empty() && (!unfinished_.empty() || !add_event(data))) {
      unfinished_.append(data).append("\n");
    }
  }

  void end_event() {
    if (!unfinished_.empty() && !add_event(std::exchange(unfinished_, {}))) {
      stream_.is_damaged = true;
    }
  }

  bool add_event(std::string_view json) {
    value event = parse_reply_json(json);
    if (event.if_map() == nullptr) {
      return false;
    }
    is_stream_ = true;
    const value_list& choices = event["choices"].items();
    if (event["error"].truthy() || (!choices.empty() && choices.front()["error"].truthy())) {
      stream_.error = std::move(event);
    } else {
      stream_.events.push_back(std::move(event));
    }
    return true;
  }

  reply_stream stream_;
  std::string unfinished_;
  bool is_stream_ = false;
};

}  // namespace

std::optional<reply_stream> read_stream(std::string_view body) {
  if (constexpr std::string_view bom = "\xEF\xBB\xBF"; body.starts_with(bom)) {
    body.remove_prefix(bom.size());
  }
  stream_reader reader;
  while (!body.empty() && !reader.has_ended()) {
    reader.read_line(take_line(body));
  }
  return std::move(reader).finish();
}

}  // namespace mkfan
