#pragma once

#include "client/estimate/estimate.hpp"
#include "client/launch/launch.hpp"

/// The real run behind `estimate --pilot`.
namespace mkfan {

/// `whole` on `rows` rows of each input. `prepared` is `whole` as `prepare_run` left it in `content`.
/// @throws input_error when there is no input to choose rows from, or a tool could have an effect.
[[nodiscard]] launch_request pilot_request(launch_request whole, const run_setup& prepared, std::size_t rows,
                                           content_reader& content);

/// What each branch took, in the fan-outs that are inside no other. @pre The run is done.
[[nodiscard]] std::vector<pilot_fan_out> measure_pilot(run_reader& reader);

}  // namespace mkfan
