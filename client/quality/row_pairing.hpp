#pragma once

#include "client/quality/answer_table.hpp"

/// Which row of one run is which of another.
namespace mkfan {

using pair_visitor = std::function<void(const answer_row& a, const answer_row& b)>;

/// Shows the rows that both have, in the order of `a`. With no `key` column, those are the rows that stood at
/// the same place in the input. A key takes 56 bytes of memory for each pair, and a temporary copy of the
/// outputs of `b`, whose rows then have no item.
/// @throws input_error, before any is shown, if a key is missing, blank or repeated.
void pair_rows(answer_table& a, answer_table& b, const std::string& key, const pair_visitor& visit);

}  // namespace mkfan
