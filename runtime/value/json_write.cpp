#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/byte_search.hpp"
#include "base/text.hpp"
#include "runtime/value/json.hpp"

namespace mkfan {
namespace {

constexpr std::size_t most_bytes_per_code_point = 4;
constexpr std::size_t usual_row_bytes = 1000;

constexpr auto needs_escape = [](unsigned char byte) { return byte < ' ' || byte == '"' || byte == '\\'; };

void append_escape(std::string& out, char c) {
  constexpr std::string_view specials = "\"\\\b\f\n\r\t";
  constexpr std::string_view letters = "\"\\bfnrt";
  if (const std::size_t found = specials.find(c); found != std::string_view::npos) {
    out += '\\';
    out += letters[found];
  } else {
    out += fmt::format("\\u{:04x}", static_cast<int>(c));
  }
}

enum class spelling { strict, python };

std::string json_float(double number, spelling style) {
  if (style == spelling::strict && !std::isfinite(number)) {
    return "null";
  }
  if (std::isnan(number)) {
    return "NaN";
  }
  if (std::isinf(number)) {
    return number < 0 ? "-Infinity" : "Infinity";
  }
  return float_repr(number);
}

void append_scalar(std::string& out, const value& content, spelling style) {
  if (const std::string* text = content.if_string()) {
    append_json_string(out, *text);
  } else if (const std::int64_t* integer = content.if_integer()) {
    out += std::to_string(*integer);
  } else if (const double* number = content.if_float()) {
    out += json_float(*number, style);
  } else if (const bool* flag = content.if_bool()) {
    out += *flag ? "true" : "false";
  } else if (const big_integer* big = content.if_big_integer()) {
    out += big->digits;
  } else if (const picture* shown = content.if_picture()) {
    append_json_string(out, shown->name);
  } else {
    out += "null";
  }
}

/// Writes into `text`. Whenever that has grown past `threshold`, `go_on` may take it, or end the writing.
struct json_writer {
  chunk_source& chunks;
  spelling style = spelling::strict;
  std::size_t indent = 0;
  std::size_t threshold = std::string::npos;
  std::function<bool(std::string&)> go_on;
  attachments* attached = nullptr;
  std::string text;

  bool write(const value& content, std::size_t depth = 0) {
    if (content.is_list()) {
      list_reader list{content, chunks};
      return write_each("[]", list.size(), depth, [&](std::size_t index) { return list.at(index); });
    }
    if (const value_map* map = content.if_map()) {
      return write_each("{}", map->size(), depth, [&](std::size_t index) -> const value& {
        const auto& [key, item] = map->begin()[static_cast<std::ptrdiff_t>(index)];
        append_json_string(text, key);
        text += ": ";
        return item;
      });
    }
    const std::optional<std::string> label = attached != nullptr ? attached->attach(content) : std::nullopt;
    label ? append_json_string(text, *label) : append_scalar(text, content, style);
    return true;
  }

  template <class Next>
  bool write_each(std::string_view brackets, std::size_t count, std::size_t depth, Next next) {
    text += brackets.front();
    for (std::size_t index = 0; index < count; ++index) {
      if (index != 0) {
        text += indent == 0 ? ", " : ",";
      }
      break_line(depth + 1);
      if ((text.size() > threshold && !go_on(text)) || !write(next(index), depth + 1)) {
        return false;
      }
    }
    if (count != 0) {
      break_line(depth);
    }
    text += brackets.back();
    return true;
  }

  void break_line(std::size_t depth) {
    if (indent != 0) {
      text.append("\n").append(depth * indent, ' ');
    }
  }
};

/// Collects a value's JSON from its end, last piece first, until `room` bytes are there.
struct tail_writer {
  chunk_source& chunks;
  std::size_t room;
  std::vector<std::string> pieces;

  void put(std::string piece) {
    if (room > 0) {
      room -= std::min(room, piece.size());
      pieces.push_back(std::move(piece));
    }
  }

  void write(const value& content) {
    if (list_size(content) != 0) {
      list_reader list{content, chunks};
      put("]");
      for (std::size_t index = list.size(); room > 0 && index-- > 0;) {
        write(list.at(index));
        put(index == 0 ? "[" : ", ");
      }
    } else if (const value_map& map = content.entries(); !map.empty()) {
      put("}");
      for (auto entry = map.end(); room > 0 && entry != map.begin();) {
        write((--entry)->second);
        put((entry == map.begin() ? "{" : ", ") + to_json(entry->first) + ": ");
      }
    } else {
      json_writer leaf{.chunks = chunks, .style = spelling::python};
      leaf.write(content);
      put(std::move(leaf.text));
    }
  }
};

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out += '"';
  for (std::size_t plain = 0; (plain = find_rare_byte(text, needs_escape)) < text.size();) {
    append_escape(out.append(text.substr(0, plain)), text[plain]);
    text.remove_prefix(plain + 1);
  }
  out.append(text) += '"';
}

std::string float_repr(double number) {
  if (std::isnan(number)) {
    return "nan";  // Python prints no sign on it.
  }
  std::string text = fmt::format("{}", number);  // Shortest digits, with Python's switch to an exponent.
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string to_json(const value& content, chunk_source& chunks) {
  json_writer writer{.chunks = chunks};
  writer.write(content);
  return std::move(writer.text);
}

std::optional<std::string> to_json_within(const value& content, chunk_source& chunks,
                                          std::size_t most_bytes) {
  json_writer writer{.chunks = chunks, .threshold = most_bytes};
  writer.go_on = [](std::string& /*text*/) { return false; };
  writer.write(content);
  return writer.text.size() <= most_bytes ? std::optional{std::move(writer.text)} : std::nullopt;
}

void stream_json(const value& content, chunk_source& chunks, std::size_t indent,
                 const std::function<void(std::string_view)>& write) {
  json_writer writer{.chunks = chunks, .indent = indent, .threshold = 64U << 10};
  writer.text.reserve(usual_row_bytes);
  writer.go_on = [&](std::string& text) {
    write(text);
    text.clear();
    return true;
  };
  writer.write(content);
  write(writer.text);
}

std::string json_head(const value& content, chunk_source& chunks, std::size_t count, attachments* attached) {
  json_writer writer{.chunks = chunks,
                     .style = spelling::python,
                     .threshold = count * most_bytes_per_code_point,
                     .attached = attached};
  writer.go_on = [](std::string& /*text*/) { return false; };
  writer.write(content);
  return std::string{first_code_points(writer.text, count)};
}

std::string json_tail(const value& content, chunk_source& chunks, std::size_t count) {
  tail_writer writer{.chunks = chunks, .room = count * most_bytes_per_code_point};
  writer.write(content);
  std::string text;
  for (auto piece = writer.pieces.rbegin(); piece != writer.pieces.rend(); ++piece) {
    text += *piece;
  }
  return std::string{last_code_points(text, count)};
}

}  // namespace mkfan
