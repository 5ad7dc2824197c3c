// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The one way to the private state of a public class. The class keeps it in a member `state_`, and
// befriends Access.

#include <tercet/core/error.hpp>

namespace tercet::detail {

struct Access {
  template <class Owner>
  static const auto& state(const Owner& owner) {
    return owner.state_;
  }
};

/// The state of a plan, a field or the ranks. A plan holds it by pointer, which a move empties.
template <class Owner>
auto& state_of(const Owner& owner) {
  const auto& state = Access::state(owner);
  if constexpr (requires { *state; }) {
    require(state != nullptr,
            "expected a plan, a list or terms, but got an object that was moved from");
    return *state;
  } else {
    return state;
  }
}

} // namespace tercet::detail
