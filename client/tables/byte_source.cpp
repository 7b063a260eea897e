#include "client/tables/byte_source.hpp"

#include <cstdio>
#include <cstring>
#include <memory>

#include "base/diagnostic.hpp"
#include "base/text.hpp"

namespace mkfan {

void refuse_unreadable(const std::string& name, const std::string& cause) {
  throw input_error{
      {.code = "input-unreadable", .where = {name}, .message = "cannot read the input: " + cause}};
}

void refuse_damaged(const std::string& name, const std::string& cause) {
  throw input_error{{.code = "input-damaged",
                     .where = {name},
                     .message = "the file is damaged, cut short or encrypted: " + to_valid_utf8(cause),
                     .remedy = "copy or export it again, whole and with no password"}};
}

byte_source open_plain(const input_file& file) {
  std::FILE* opened = file.path == "-" ? stdin : std::fopen(file.path.c_str(), "rbe");
  if (opened == nullptr) {
    refuse_unreadable(file.name, std::strerror(errno));
  }
  const std::shared_ptr<std::FILE> stream{opened,
                                          [](std::FILE* own) { own == stdin ? 0 : std::fclose(own); }};
  return [stream, name = file.name](std::span<char> buffer) {
    const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), stream.get());
    if (std::ferror(stream.get()) != 0) {
      refuse_unreadable(name, std::strerror(errno));
    }
    return count;
  };
}

void drain(const byte_source& source, const std::function<void(std::string_view)>& take) {
  std::string buffer(64U << 10, '\0');
  while (const std::size_t count = source(buffer)) {
    take({buffer.data(), count});
  }
}

}  // namespace mkfan
