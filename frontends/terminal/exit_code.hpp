#pragma once

namespace mkfan {

/// Scripts depend on these numbers.
enum class exit_code {
  done = 0,
  failed = 1,     ///< The run halted, a check failed, or something broke.
  bad_input = 2,  ///< Bad usage or input; nothing was spent.
  suspended = 3,
  failed_branches = 4,  ///< Done, with a failed branch and no `--max-failures`.
  interrupted = 130,
};

}  // namespace mkfan
