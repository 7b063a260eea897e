#include "client/inspect/context_changes.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace mkfan {
namespace {

/// Takes about the size of `content` from `room`, and stops as soon as it does not fit.
bool fits_in(const value& content, std::ptrdiff_t& room) {
  constexpr std::ptrdiff_t of_any_value = 8;
  room -= of_any_value + std::ssize(content.text());
  return room >= 0 && content.if_chunked() == nullptr &&
         std::ranges::all_of(content.items(), [&](const value& item) { return fits_in(item, room); }) &&
         std::ranges::all_of(content.entries(),
                             [&](const auto& entry) { return fits_in(entry.second, room); });
}

bool is_worth_repeating(const value& content) {
  std::ptrdiff_t room = 2000;
  return fits_in(content, room);
}

value changed_since(const value& before, const value& now) {
  if (is_worth_repeating(before)) {
    return now;
  }
  const value_list& old_items = before.items();
  const value_list& items = now.items();
  if (!old_items.empty() && old_items.size() < items.size() &&
      std::equal(old_items.begin(), old_items.end(), items.begin())) {
    value_list shown{value{fmt::format("… {} as before", old_items.size())}};
    shown.insert(shown.end(), items.begin() + std::ssize(old_items), items.end());
    return shown;
  }
  return before == now ? value{"… as before"} : now;
}

}  // namespace

value_map context_changes::next(const value& context) {
  value_map shown;
  for (const auto& [key, content] : context.entries()) {
    shown.set(key, changed_since(previous_[key], content));
  }
  previous_ = context;
  return shown;
}

}  // namespace mkfan
