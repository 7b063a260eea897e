#pragma once

#include "client/quality/diff.hpp"
#include "client/quality/score.hpp"
#include "frontends/terminal/terminal.hpp"

/// A score and a diff, for a person or as JSON.
namespace mkfan {

void print_score(const run_score& score, terminal& term);
void print_diff(const run_diff& diff, terminal& term);

}  // namespace mkfan
