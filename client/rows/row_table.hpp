#pragma once

#include "client/inspect/run_reader.hpp"
#include "client/tables/row_writer.hpp"

namespace mkfan {

/// The indexes from `first` up to but without `end`.
struct row_range {
  std::uint64_t first = 0;
  std::uint64_t end = UINT64_MAX;
};

/// The fan-outs whose rows the options ask for. An empty name stands for the run's first.
[[nodiscard]] std::vector<std::string> exported_states(const pb::Options& options);

/// The table that a fan-out's rows were read from.
[[nodiscard]] table_origin origin_of(const pb::Group& fan_out, const pb::Manifest& manifest);

/// The paths of the fan-outs that the run has reached, of those that are inside no branch.
[[nodiscard]] std::vector<std::string> fan_out_paths(run_reader& reader);

/// A run's rows as they stand. A row joins the branches of one index in one or more fan-outs. It has the
/// first one's item, and the status and the error of the first that is not `ok`. A fan-out that the run has
/// not reached is pending. It lasts until the reader is refreshed.
class row_table {
public:
  /// Naming each row's models can take a read of its history.
  enum class models { omit, name };

  /// @throws input_error when the fan-outs differ in width.
  row_table(run_reader& reader, const pb::Options& layout, models named);

  /// The first of the fan-outs. Null until the run has reached it, and the table is then empty.
  [[nodiscard]] const pb::Group* first() const;
  [[nodiscard]] std::uint64_t size() const { return first() != nullptr ? first()->width() : 0; }
  [[nodiscard]] run_reader& reader() const { return reader_; }
  [[nodiscard]] write_options format_options() const;
  /// Equal for two tables in which the rows that have finished in both are the same.
  [[nodiscard]] std::string identity() const;

  /// Reads neither the item nor the output.
  [[nodiscard]] row_status status(std::uint64_t index);
  /// Rows around `index` of which none has one of the `statuses`, as far as that shows without reading any.
  [[nodiscard]] std::optional<row_range> without(const std::vector<row_status>& statuses,
                                                 std::uint64_t index) const;
  /// One row, or one for each element of the exploded list. An empty list keeps its row.
  void visit(std::uint64_t index, const row_visitor& show);

private:
  [[nodiscard]] bool is_join() const { return states_.size() > 1; }
  [[nodiscard]] row_status unfinished_status(const std::optional<group_view>& group,
                                             std::uint64_t index) const;
  /// Returns the branch's output.
  value add_branch(std::optional<group_view>& group, output_row& row, pb::Tally& answered) const;

  run_reader& reader_;
  std::vector<std::string> states_;
  std::string exploded_;
  bool raw_cells_;
  models models_;
  std::vector<std::optional<group_view>> groups_;
  std::vector<std::uint64_t> places_;
};

}  // namespace mkfan
