#pragma once

#include <chrono>
#include <functional>
#include <memory>

#include "actors/worker/backend_factory.hpp"

namespace mkfan {

enum class callee_kind { model, tool, hook };

/// Told of each attempt as it ends, on any thread. It must not block.
using call_observer =
    std::function<void(callee_kind, const call_result&, std::chrono::duration<double> took)>;

[[nodiscard]] std::shared_ptr<backend_factory> observed(std::shared_ptr<backend_factory> backends,
                                                        call_observer observer);

}  // namespace mkfan
