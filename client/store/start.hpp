#pragma once

#include "client/store/run_store.hpp"
#include "wire/journal/content_writer.hpp"

namespace mkfan {

/// All that a run's first entry says.
struct run_setup {
  pb::Resumed terms;  ///< `start_run` completes the manifest.
  plan top;
  pb::Usage spent;  ///< By the process that wrote the checkpoint which the run starts from.
};

/// Unique, and sorts by time: `20260131-120000-3fa9c1`.
[[nodiscard]] std::string new_run_id();
/// The providers, tools and hooks that the machines can reach for.
[[nodiscard]] pb::Needs needs_of(const program& code);
/// The group of the top machine. It stores the plan's content.
[[nodiscard]] pb::Group root_group(const plan& top, std::uint64_t id, content_writer& content);

/// The terms that the run was started on. Nothing if there is no such run.
[[nodiscard]] std::optional<pb::Resumed> first_terms(const run_store& store, const std::string& id);

/// Starts the run, and returns true. If the id is taken by a run of the same digest, returns false.
/// @throws input_error if it is taken by another.
bool start_run(const run_store& store, const std::string& id, run_setup setup);

}  // namespace mkfan
