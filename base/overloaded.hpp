#pragma once

namespace mkfan {

/// One visitor for `std::visit` out of a lambda per alternative.
template <class... Cases>
struct overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
overloaded(Cases...) -> overloaded<Cases...>;

}  // namespace mkfan
