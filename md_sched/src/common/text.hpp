// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <tercet/md_sched/box.hpp>

#include <sstream>
#include <string>

namespace tercet::md_sched::detail {

inline constexpr const char* axis_names[] = {"a", "b", "c"};

/// "(x, y, z)", for error messages.
inline std::string to_text(const Vector& v) {
  std::ostringstream text;
  text << '(' << v[0] << ", " << v[1] << ", " << v[2] << ')';
  return text.str();
}

inline std::string to_text(const Lattice& lattice) {
  return to_text(lattice.a) + ", " + to_text(lattice.b) + ", " + to_text(lattice.c);
}

} // namespace tercet::md_sched::detail
