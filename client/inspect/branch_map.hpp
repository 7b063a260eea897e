#pragma once

#include "client/inspect/run_reader.hpp"

namespace mkfan {

/// The status of every branch of a group, in run-length form. Of the sealed pages it reads only those with a
/// failure, and each of those once.
class branch_mapper {
public:
  /// `{path, total, spans: [STATUS, COUNT, STATUS, COUNT, …]}` for the group at `path`, such as `map` or
  /// `map/17/vote`. @throws input_error when the run has no such fan-out or fold.
  [[nodiscard]] value_map document(run_reader& reader, const std::string& path, bool live);

private:
  /// The numbers are part of the API.
  enum class status { pending, ok, failed, started, failed_below, waiting };

  struct spans {
    std::vector<std::pair<status, std::uint64_t>> list;
    std::uint64_t end = 0;

    void add(status next, std::uint64_t count);
  };

  [[nodiscard]] static status status_of(const pb::Row& row);
  /// Adds the branches up to `end`, which are pending, asking or shelved.
  static void add_out_of_memory(spans& out, group_view& group, std::uint64_t end);
  void add_page(spans& out, group_view& group, const pb::Page& page);

  std::map<std::string, spans> by_page_hash_;
};

}  // namespace mkfan
