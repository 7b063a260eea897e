#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.hpp"
#include "runtime/check/check.hpp"
#include "runtime/value/value.hpp"

/// Finding machines by path or by name, and checking them. A name is what a file gives under `machine:`.
/// Later places win: the standard library, the system's folder, the user's, the project's root, and its
/// `machines/`. Other files are read only when a name has to be looked up.
namespace mkfan {

enum class machine_origin { standard, system, user, project };
/// "stdlib", "system", "user" or "local", as mklang reports it.
[[nodiscard]] std::string_view to_string(machine_origin origin);

struct machine_file {
  std::string name;
  std::string path;    ///< For messages only, when the machine is standard or came as text.
  std::string source;  ///< The file's bytes.
  value document;
  machine_origin origin = machine_origin::project;
};

struct loaded_machines {
  std::string top;
  std::vector<machine_file> files;  ///< The top machine first, then all that it can call.
  std::vector<diagnostic> warnings;
  std::string project_folder;  ///< Absolute. The current folder, unless a file was named.
};

/// Under `strict`, an unknown language version is an error.
/// @throws input_error with the errors of `check_machine` in the top machine or in any that it can call.
[[nodiscard]] loaded_machines load_machines(const std::string& path_or_name, bool strict);
/// The same for a machine given as text. Its callees are looked up from the current folder.
[[nodiscard]] loaded_machines load_machines_from_source(std::string source, const std::string& label,
                                                        bool strict);

/// Every finding for one machine, and the errors of those that it can call. Bad syntax is a finding too.
/// @throws input_error only when there is no such file or machine.
[[nodiscard]] std::vector<diagnostic> inspect_machine(const std::string& path_or_name, check_options options);
[[nodiscard]] std::vector<diagnostic> inspect_source(std::string source, const std::string& label,
                                                     check_options options);

struct machine_listing {
  std::vector<machine_file> files;   ///< Sorted by name.
  std::vector<diagnostic> warnings;  ///< One for each broken file, which is left out.
};

/// The machines that can be run by name in the project at `folder`.
[[nodiscard]] machine_listing list_machines(const std::string& folder = ".");

/// The .mkl files of the project at `folder`: those in it, then those in its `machines/`.
/// @throws input_error when it has none.
[[nodiscard]] std::vector<std::string> project_machine_files(const std::string& folder);

/// `{name, entry, budget, default_tier, result, context, states, source, path}`
[[nodiscard]] value describe(const machine_file& file);

struct machine_root {
  std::string folder;  ///< It need not exist.
  machine_origin origin = machine_origin::project;
};

/// Where machines are looked for after the standard library, the weakest first.
[[nodiscard]] std::vector<machine_root> machine_roots(const std::string& project_folder);
/// `$MKLANG_DATA_DIR/machines`, or else `$XDG_DATA_HOME/mklang/machines`.
[[nodiscard]] std::string user_machines_folder();

}  // namespace mkfan
