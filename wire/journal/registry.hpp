#pragma once

#include <map>

#include "wire/ports/ports.hpp"
#include "wire/proto/journal.pb.h"

/// What the key-value store says about runs. It only points at journals: none of it is a second truth.
///
///     run.ID           the run exists
///     open.ID.TOKEN    it may need an owner; written after the entry that starts or resumes it
///     inbox.ID.TOKEN   a control request for its owner
///     summary.ID       how a listing found it once it had ended, with its journal's stamp at the time
///     worker.NODE      a worker that has joined and not left, and when it last said so
namespace mkfan::registry {

/// Keys by run.
using key_lists = std::map<std::string, std::vector<std::string>>;

struct control_request {
  std::string run;
  std::string key;
  pb::Control control;
};

void add_run(key_value& keys, const std::string& run);
[[nodiscard]] bool has_run(key_value& keys, const std::string& run);
[[nodiscard]] std::vector<std::string> all_runs(key_value& keys);

/// Each opening has a key of its own, so erasing those of an ended run never hides its resumption.
void mark_open(key_value& keys, const std::string& run);
[[nodiscard]] key_lists open_runs(key_value& keys);

/// Gives its key, which is erased once the journal has the request.
std::string post_control(key_value& keys, const std::string& run, const pb::Control& control);
/// Of every run, oldest first within each. An entry that is no control request is left out.
[[nodiscard]] std::vector<control_request> controls(key_value& keys);
void clear_controls(key_value& keys, const std::string& run);

void keep_summary(key_value& keys, const std::string& run, std::string_view summary);
/// By run.
[[nodiscard]] std::map<std::string, std::string> summaries(key_value& keys);
void forget_summary(key_value& keys, const std::string& run);

void keep_worker(key_value& keys, const std::string& node, std::string_view record);
/// By node.
[[nodiscard]] std::map<std::string, std::string> workers(key_value& keys);
void forget_worker(key_value& keys, const std::string& node);

void forget_run(key_value& keys, const std::string& run);

}  // namespace mkfan::registry
