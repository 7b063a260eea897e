#pragma once

#include <set>

#include "base/files/record_spool.hpp"
#include "client/inspect/list_sample.hpp"
#include "client/options/run_options.hpp"
#include "runtime/machine/machine.hpp"

namespace mkfan {

/// The keys of the lists to sample: the inputs, and the values that a state runs over. A list that each row
/// of a fan-out reads whole, such as one of categories, is not among them while another is.
/// @throws input_error if a sample is asked for and there is none, or a seed is given for no sample.
[[nodiscard]] std::set<std::string> lists_to_sample(const run_options& options, const machine& top);

/// Samples rows as they stream by. Those that may be drawn wait on disk.
class row_sampler {
public:
  /// `picture` has the bytes of the row's picture, if it has one.
  using sink = std::function<void(const value& row, std::string picture)>;

  explicit row_sampler(const list_sample& wanted) : reservoir_{wanted.size, wanted.seed} {}

  void offer(const value& row, std::string_view picture = {});
  [[nodiscard]] std::uint64_t offered() const { return reservoir_.offered(); }
  /// Gives the rows that were drawn, in their order.
  void finish(const sink& take) &&;

private:
  reservoir reservoir_;
  record_spool candidates_;  ///< By threes: a place, a row and its picture.
};

}  // namespace mkfan
