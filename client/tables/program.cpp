#include "client/tables/program.hpp"

#include <fmt/format.h>

#include "base/diagnostic.hpp"
#include "base/os/variable.hpp"

namespace mkfan {

child_command plain_command(std::vector<std::string> arguments, std::string folder) {
  return {std::move(arguments),
          std::move(folder),
          {"PATH=" + process_variable("PATH"), "HOME=" + process_variable("HOME"), "TZ=UTC"}};
}

bool has_program(const std::string& name) {
  return can_start(plain_command({name}));
}

void require_program(const std::string& name, const std::string& what, const std::string& path,
                     std::string how_to_install) {
  if (!has_program(name)) {
    throw input_error{
        {.code = "program-missing",
         .where = {path},
         .message = fmt::format("{} takes the program `{}`, which is not on the PATH", what, name),
         .remedy = std::move(how_to_install)}};
  }
}

byte_source output_of(const child_command& how, std::function<void(const child_process&)> ended) {
  const auto child = std::make_shared<child_process>(how);
  child->close_input();
  return [child, ended = std::move(ended), printed = std::string{}](std::span<char> buffer) mutable {
    while (printed.empty() && !child->finished()) {
      child->pump({}, printed, std::chrono::seconds{1});
    }
    if (printed.empty()) {
      ended(*child);
    }
    const std::size_t count = printed.copy(buffer.data(), buffer.size());
    printed.erase(0, count);
    return count;
  };
}

}  // namespace mkfan
