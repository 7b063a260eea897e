#pragma once

#include "client/inspect/run_reader.hpp"
#include "client/tables/row_writer.hpp"

namespace mkfan {

struct answer_row {
  std::uint64_t index = 0;
  row_status status = row_status::pending;
  value item;
  value output;       ///< Wholly in memory. Null unless the row is `ok`.
  std::string error;  ///< Of a failed row.
};

/// One fan-out of a run as it stands, to be read in index order. The reader must outlive it.
class answer_table {
public:
  /// With no `state`, the run's only fan-out. @throws input_error if it has no such fan-out, or several.
  answer_table(run_reader& reader, const std::string& state);

  [[nodiscard]] run_reader& reader() const { return reader_; }
  /// What a branch's name has before its index.
  [[nodiscard]] const std::string& state() const { return answers_.header().path(); }
  [[nodiscard]] std::uint64_t size() const { return answers_.header().width(); }
  [[nodiscard]] std::string branch(std::uint64_t index) const;
  /// Where the row stood in the input, which for a sample is not its index.
  [[nodiscard]] std::uint64_t place(std::uint64_t index) const {
    return places_.empty() ? index : places_.at(index);
  }
  [[nodiscard]] bool is_sample() const { return !places_.empty(); }
  [[nodiscard]] table_origin origin() const;

  /// A later fan-out that lines up with the first has that one's items, as in a joined output.
  [[nodiscard]] value item(std::uint64_t index) { return items_.item(index); }
  [[nodiscard]] answer_row row(std::uint64_t index);

  /// The name that the items have for the column `typed`. @throws input_error with the nearest, if none has
  /// it.
  [[nodiscard]] std::string column(const std::string& typed);
  /// The same for a field of the outputs. Any name is good while no row is `ok`.
  [[nodiscard]] std::string field(const std::string& typed);

private:
  run_reader& reader_;
  group_view answers_;
  group_view items_;
  std::vector<std::uint64_t> places_;
};

/// What `content` has under `name`, which may be null; with no name, all of it.
[[nodiscard]] value part_of(const value& content, const std::string& name);

}  // namespace mkfan
