#pragma once

#include "base/embedded.hpp"

namespace mkfan {

/// The standard library: machines/std/NAME.mkl defines the machine NAME.
[[nodiscard]] const embedded_files& standard_machines();
/// What `mkfan init` puts into a project's machines folder.
[[nodiscard]] const embedded_files& starter_machines();
/// The agent of `mkfan console`.
[[nodiscard]] const embedded_files& console_machines();

}  // namespace mkfan
