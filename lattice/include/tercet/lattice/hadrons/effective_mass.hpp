// SPDX-License-Identifier: BSD-3-Clause

#pragma once

/// @file
/// Correlators by their distance from the source, and their effective masses. These run on the
/// host.

#include <tercet/core/error.hpp>

#include <cmath>
#include <optional>
#include <span>
#include <vector>

namespace tercet::lattice {

/// A number for each distance d = t - source_t, modulo the extent T. It is empty where undefined.
using ByDistance = std::vector<std::optional<double>>;

/// Shifts a correlator, given by absolute t, to its source and removes the boundary's sign, so that
/// those of different sources can be averaged. `boundary` is the product of the quarks' signs in t:
/// with antiperiodic quarks, 1 for a meson and -1 for a baryon. A Dirichlet boundary, 0, leaves the
/// distances beyond it empty.
/// @throws Error for a source outside the correlator, or another boundary.
inline ByDistance by_distance(std::span<const double> correlator, int source_t, int boundary) {
  const auto slices = static_cast<int>(correlator.size());
  require(source_t >= 0 && source_t < slices, "source_t: expected a slice from 0 to ", slices - 1,
          ", got ", source_t);
  require(boundary >= -1 && boundary <= 1, "boundary: expected 1, -1 or 0, got ", boundary);
  ByDistance values(slices);
  for (int d = 0; d < slices; ++d) {
    if (const int sign = source_t + d < slices ? 1 : boundary; sign != 0) {
      values[d] = sign * correlator[(source_t + d) % slices];
    }
  }
  return values;
}

/// acosh((C(d - 1) + C(d + 1)) / 2 C(d)) for d from 1 to T - 1, in lattice units. It is exact for a
/// meson that travels both ways. C(T) is `boundary` times C(0).
inline ByDistance cosh_masses(const ByDistance& correlator, int boundary = 1) {
  ByDistance masses(correlator.size());
  for (std::size_t d = 1; d < correlator.size(); ++d) {
    const bool last = d + 1 == correlator.size();
    const std::optional<double> before = correlator[d - 1];
    const std::optional<double> after = correlator[last ? 0 : d + 1];
    const double here = correlator[d].value_or(0);
    if (before && after && here != 0) {
      if (const double ratio = (*before + (last ? boundary : 1) * *after) / (2 * here);
          ratio >= 1) {
        masses[d] = std::acosh(ratio);
      }
    }
  }
  return masses;
}

/// log(C(d) / C(d + 1)) for d from 0 to T - 2, in lattice units. For a baryon it holds up to about
/// T / 2; beyond that, the partner of opposite parity comes the other way.
inline ByDistance log_masses(const ByDistance& correlator) {
  ByDistance masses(correlator.size());
  for (std::size_t d = 0; d + 1 < correlator.size(); ++d) {
    const double here = correlator[d].value_or(0);
    const double after = correlator[d + 1].value_or(0);
    if (after != 0 && here / after > 0) {
      masses[d] = std::log(here / after);
    }
  }
  return masses;
}

} // namespace tercet::lattice
