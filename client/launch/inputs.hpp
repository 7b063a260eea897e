#pragma once

#include "base/diagnostic.hpp"
#include "client/options/run_options.hpp"
#include "client/store/start.hpp"
#include "workers/tools/tools.hpp"

namespace mkfan {

/// Refuses machines that would send a prompt without its data, when started with the values and the
/// lists of `options`. It reads no list. @throws input_error with each place and its right spelling.
void require_data(const pb::Program& code, const run_options& options, const tool_host& tools);

struct stored_inputs {
  value_map context;  ///< The keys of the top machine's context that the host has set.
  google::protobuf::RepeatedPtrField<pb::Manifest::Input> lists;
  list_sample sample;
  std::vector<diagnostic> warnings;
};

/// Lays the values and the lists of `options` over the machine's context, streaming each list into the store.
/// A sample is drawn with `seed`.
/// @throws input_error for a bad row, a list that the machine never reads, or a placeholder that no row
/// fills.
[[nodiscard]] stored_inputs store_inputs(const run_options& options, const program& code, const machine& top,
                                         std::uint64_t seed, content_writer& content,
                                         const advice_wording& word);

/// Gives a declared but empty `today` and `now` the date and the local time.
void add_clock(value_map& inputs, const machine& top);

}  // namespace mkfan
