#pragma once

#include "client/estimate/rows.hpp"
#include "runtime/value/list_store.hpp"

namespace mkfan {

/// An estimate walks a machine many times, and this lets it read each stored list once.
class list_memo {
public:
  explicit list_memo(chunk_source& chunks) : chunks_{chunks} {}

  [[nodiscard]] chunk_source& chunks() const { return chunks_; }
  /// As `size_bands`. `state` must outlive this, and `rules` cut values alike each time.
  [[nodiscard]] std::vector<size_band> bands(const machine_state& state, const value& items,
                                             const run_rules& rules);
  [[nodiscard]] call_result list_tool(const tool_call& call, list_store& lists);

private:
  chunk_source& chunks_;
  std::map<std::pair<const machine_state*, std::uint64_t>, std::vector<size_band>> bands_;
  std::map<std::pair<std::string, std::uint64_t>, call_result> tool_results_;
};

}  // namespace mkfan
