#pragma once

#include "base/diagnostic.hpp"
#include "client/launch/stored_options.hpp"
#include "client/store/start.hpp"

namespace mkfan {

/// Splits `KEY=VALUE` at the first `=`. @throws input_error, naming `flag` and its `form`.
[[nodiscard]] std::pair<std::string, std::string> split_assignment(const std::string& text,
                                                                   std::string_view flag,
                                                                   std::string_view form);
/// Each `--set`, with its value read as JSON or else as text.
[[nodiscard]] std::vector<host_input> read_sets(const std::vector<std::string>& sets);

/// Refuses machines that would send a prompt without its data, when started with `values`, `--set` and
/// `--input`. It reads no list. @throws input_error with each place and its right spelling.
void require_data(const pb::Program& code, const run_flags& flags, const value_map& values);

struct stored_inputs {
  value_map context;  ///< The keys of the top machine's context that the host has set.
  google::protobuf::RepeatedPtrField<pb::Manifest::Input> lists;
  std::vector<diagnostic> warnings;
};

/// Lays `values`, `--set` and `--input` over the machine's context, streaming each list into the store.
/// @throws input_error for a bad row, a list that the machine never reads, or a placeholder that no row
/// fills.
[[nodiscard]] stored_inputs store_inputs(const run_flags& flags, const value_map& values, const program& code,
                                         const machine& top, content_writer& content);

/// Gives a declared but empty `today` and `now` the date and the local time.
void add_clock(value_map& inputs, const machine& top);

}  // namespace mkfan
