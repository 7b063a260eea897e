#pragma once

#include <initializer_list>

#include "client/options/option.hpp"
#include "frontends/cli/command_line/options.hpp"

namespace mkfan {

/// Declares a flag for each row of the table of options that is in one of `groups`.
void add_run_flags(option_list& flags, run_options& target, std::initializer_list<option_group> groups);

/// Those that say how a run goes, for every command that starts or resumes one.
void add_run_flags(option_list& flags, run_options& target);

}  // namespace mkfan
