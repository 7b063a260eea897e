#pragma once

#include "client/launch/launch.hpp"
#include "workers/tools/builtin/file_tools.hpp"

/// What a model may ask about machines, over MCP or in the console. A model chooses the arguments, so no
/// path among them may lead to a file that it was not meant to see. Refusals are `input_error`s.
namespace mkfan {

struct machine_choice {
  std::string source;  ///< A machine's text, or else empty.
  std::string path;    ///< A .mkl file, or a machine's name.
};

[[nodiscard]] loaded_machines load_choice(const machine_choice& choice);

/// `{ok, diagnostics}`, with all that `lint` finds.
[[nodiscard]] value_map check_document(const machine_choice& choice);
/// `{machines, warnings}`
[[nodiscard]] value_map machines_document();
/// The machine as `mkfan machines` lists it, and its `text`.
[[nodiscard]] value_map description_document(const machine_choice& choice);
/// `{error, diagnostics}`
[[nodiscard]] value_map refusal_document(const input_error& refusal);

/// The workspace that runs with these options have.
[[nodiscard]] file_tools open_workspace(const run_options& options);
/// The absolute path of a file there that `read_file` could read.
[[nodiscard]] std::string file_in(const file_tools& workspace, const std::string& path);

/// Adds the `inputs` of a call to the values of `options`.
void add_context_values(const value& arguments, run_options& options);
/// A run of `machines` on the `inputs` and `input_files` of a call. It suspends when a budget runs out.
[[nodiscard]] launch_request request_for(loaded_machines machines, const value& arguments,
                                         run_options options);

}  // namespace mkfan
