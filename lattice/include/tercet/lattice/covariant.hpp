// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Moving a field along the links: single steps, and smearing. The calls take any storage, allocate
/// a temporary copy of a field in double, and fence `exec`. They span the ranks of the gauge field.

#include <tercet/lattice/gauge.hpp>
#include <tercet/lattice/propagator.hpp>

namespace tercet::lattice {

/// One step on the lattice.
struct Shift {
  int mu = 0;       ///< 0 to 3, for x, y, z and t.
  int sign = 1;     ///< 1 or -1.
  int boundary = 1; ///< 1, -1 or 0: multiplies a step across the lattice's boundary.
};

/// out(r) = U_mu(r) in(r + mu), or with the sign -1, U_mu(r - mu)^+ in(r - mu).
/// @param in,out Hold all sites of the gauge field's geometry, in one basis. They may be the same.
/// @throws Error for other fields, or for a step that is out of range.
void shift(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Shift& step,
           const ConstField& in, const Field& out);

/// The same for each column.
void shift(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Shift& step,
           const ConstPropagator& in, const Propagator& out);

/// Chroma's gauge-invariant Gaussian smearing.
struct Smearing {
  double width = 0;                    ///< In lattice units.
  int steps = 0;                       ///< From about 1.5 width^2 (see `validate`) to 100,000.
  std::optional<int> t = std::nullopt; ///< The one slice to smear; by default all.
};

/// Throws an Error, which names the least number of steps, unless they suit the width. The
/// Laplacian's eigenvalues reach -12, so with fewer than 1.5 width^2 steps the roughest modes grow
/// exponentially. A width up to 2 may take one step less, as Chroma's tests do with width 2 in 5
/// steps: no mode then grows more than 5.4-fold.
void validate(const Smearing& smearing);

/// `steps` times, s += width^2 / (4 steps) Lap s, with the covariant spatial Laplacian.
/// @param field Holds all sites of the gauge field's geometry.
/// @throws Error for another field, for a slice outside the lattice, and as `validate` does.
void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Field& field);

/// The same for each column, which smears a propagator's sink.
void smear(const ExecutionSpace& exec, const ConstGaugeField& gauge, const Smearing& smearing,
           const Propagator& quark);

} // namespace tercet::lattice
