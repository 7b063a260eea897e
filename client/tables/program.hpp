#pragma once

#include "client/tables/byte_source.hpp"
#include "workers/tools/bound/child_process.hpp"

/// The optional programs that some formats are read through.
namespace mkfan {

/// With no shell, and of the environment only PATH and HOME.
[[nodiscard]] child_command plain_command(std::vector<std::string> arguments, std::string folder = "/");
[[nodiscard]] bool has_program(const std::string& name);
/// @throws input_error about `path`, which is of the format `what`, unless the program is there.
void require_program(const std::string& name, const std::string& what, const std::string& path,
                     std::string how_to_install);

/// What the program prints. Before the source ends it calls `ended`, which may throw.
[[nodiscard]] byte_source output_of(const child_command& how,
                                    std::function<void(const child_process&)> ended);

}  // namespace mkfan
