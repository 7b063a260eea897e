#pragma once

#include <functional>
#include <span>
#include <string>

namespace mkfan {

/// Fills the start of the buffer, and returns how many bytes that is: 0 only at the end.
/// Throws `input_error` for whatever keeps it from giving all of its content.
using byte_source = std::function<std::size_t(std::span<char>)>;

/// An input, apart from its format.
struct input_file {
  std::string name;  ///< For messages.
  std::string path;  ///< `-` for standard input.
  std::string part;  ///< The sheet or the table, if one was named.
};

[[noreturn]] void refuse_unreadable(const std::string& name, const std::string& cause);
[[noreturn]] void refuse_damaged(const std::string& name, const std::string& cause);

/// The bytes as they are in the file.
[[nodiscard]] byte_source open_plain(const input_file& file);

/// Gives all of `source` to `take`, in pieces.
void drain(const byte_source& source, const std::function<void(std::string_view)>& take);

}  // namespace mkfan
