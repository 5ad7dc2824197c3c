// SPDX-License-Identifier: BSD-3-Clause

#pragma once

#include <array>
#include <vector>

namespace tercet::lattice {

/// One direction's factor of a phase, for the angle a = 2 pi n (r - origin) / L.
enum class Wave {
  exp,  ///< exp(+i a)
  cos,  ///< cos(a)
  i_sin ///< i sin(a)
};

/// A momentum in units of 2 pi / L.
struct Momentum {
  int x = 0;                   ///< n along x.
  int y = 0;                   ///< n along y.
  int z = 0;                   ///< n along z.
  int t = 0;                   ///< n along t.
  std::array<Wave, 4> waves{}; ///< For x, y, z and t; exp by default.

  /// Momenta are equal when all their members are.
  friend bool operator==(const Momentum&, const Momentum&) = default;
};

/// The spatial momenta with x^2 + y^2 + z^2 <= limit, by rising square and then by z, y and x.
/// @throws Error unless the limit is 0 to 1024.
std::vector<Momentum> momenta_up_to(int limit);

} // namespace tercet::lattice
