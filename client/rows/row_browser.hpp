#pragma once

#include "client/rows/label_counter.hpp"
#include "client/rows/row_filter.hpp"
#include "client/store/run_store.hpp"

namespace mkfan {

struct rows_request {
  std::string run;
  std::string state;  ///< A fan-out. With none, the rows are laid out as for the run's output.
  row_filter filter;
};

struct page_request {
  row_range within;
  std::uint64_t limit = 0;  ///< Fewer if they are long. The elements of an exploded row stay together.
  bool from_the_end = false;
  bool is_brief = false;  ///< Cuts long texts and lists.
};

using byte_stream = std::function<void(const std::function<void(std::string_view)>&)>;

/// The rows of a store's runs, as they stand: page by page, by label, or whole. Thread-safe.
/// Each call throws `input_error` for a run or a `state` that there is not.
class row_browser {
public:
  explicit row_browser(run_store store) : store_{std::move(store)} {}

  /// `{rows, next, total, state, states}`. The rows are in index order. `next` is where `within` would start
  /// for the following page, or `from_the_end` where it would end, and null when no row is left in it.
  [[nodiscard]] value_map page(const rows_request& asked, const page_request& wanted) const;
  /// `label_counter::count`, of all rows.
  [[nodiscard]] value_map labels(const rows_request& asked);
  /// The bytes of an output in the format of that name. It can be read once, on any thread.
  /// @throws input_error also if the format cannot hold these rows.
  [[nodiscard]] byte_stream download(const rows_request& asked, const std::string& format) const;

private:
  run_store store_;
  label_counter labels_;
};

}  // namespace mkfan
