#pragma once

#include "runtime/value/value.hpp"

namespace mkfan {

/// Each hook is given the whole context, so a loop's would be shown over and over. This shortens each
/// context by what the one before it had: a long value that is unchanged becomes `… as before`, and a list
/// that has only grown starts with `… N as before` in place of those items. Short values stay.
class context_changes {
public:
  [[nodiscard]] value_map next(const value& context);

private:
  value previous_;
};

}  // namespace mkfan
