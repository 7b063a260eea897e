#pragma once

#include <memory>
#include <string>

namespace mkfan {

class work_observer;

/// An observer for one node that sends its work to an OTLP collector; null unless the process's `OTEL_*`
/// variables ask for that. A faulty variable is a warning, and turns tracing off.
[[nodiscard]] std::shared_ptr<work_observer> tracer_from_environment(const std::string& node_name);

}  // namespace mkfan
