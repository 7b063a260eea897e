#pragma once

#include "client/store/listing.hpp"
#include "client/store/workers.hpp"
#include "frontends/http/exposition.hpp"

namespace mkfan::serving {

/// Sums over the stored runs and the workers. They fall when a run is removed, so all are gauges.
void write_store_metrics(exposition& out, const std::vector<run_figures>& runs,
                         const std::vector<worker_status>& workers);

}  // namespace mkfan::serving
