#pragma once

#include "client/inspect/run_reader.hpp"

/// What `mkfan trace` prints. The documents hold no chunked list, and their size does not grow with the run.
namespace mkfan {

/// All that is known of one task, such as `map/17`. The empty name is the top machine.
///
///     run, branch, kind (top|call|branch|fold), index, state, item
///     status (ok|failed|suspended|waiting|pending), output, error, hint, at
///     tokens, usage {input_tokens, output_tokens}, worker, started, ms
///     machine {name, path, version, current}; callee, the same, for a state that calls a machine
///     rows {from, to}, for a fold's call: the rows that it covers, `to` included; bytes, for a split text
///     calls [{kind (produce|judge|tool|hook), state, model, system, user, pictures [{path, type, width,
///     height, hash}], status (ok|refused|failed), reply,
///             error, reasoning, finish_reason, cached, cuts, tokens, usage, cost_usd, worker, started,
///             attempts [{status, ms}]}]; a tool or a hook has `name` and `input` in place of the prompts
///     next, the call that has no answer yet, with the same fields up to `pictures`
///     groups [{path, label, kind, state, open, total, ok, failed, pending, failures, tokens,
///              branches [{branch, status, output, error, tokens}]}], listing the first few branches of each
///     trace, the steps of a task that runs a machine
///
/// A fan-out's list that is too long to show ends in the text `… N more`.
/// @throws input_error when the run has no such branch.
[[nodiscard]] value_map branch_document(run_reader& reader, const std::string& name);

/// `content` with the first items of each chunked list in it.
[[nodiscard]] value abridged(const value& content, chunk_source& chunks);

/// The failed branches at any depth, as `{cause, count, error, branches}`, the commonest cause first.
/// `branches` names the first `limit` of each cause, and `error` is the whole error of the first.
[[nodiscard]] value_list failures_document(run_reader& reader, std::size_t limit);

struct stored_picture {
  std::string media_type;
  std::shared_ptr<const std::string> bytes;
};

/// @throws input_error or `store_error` unless `hash` is that of one of the run's pictures.
[[nodiscard]] stored_picture picture_of(run_reader& reader, const std::string& hash);

}  // namespace mkfan
