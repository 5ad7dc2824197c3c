// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// The products of a pack's values, multiplied and added in double. Each lane of a result holds a
// part of the pack's sum.

#include "field/any_field.hpp"

namespace tercet::lattice::detail {

/// A register of floats fills two of doubles.
template <class Real>
inline constexpr int double_registers =
    std::is_same_v<Real, double> ? 1 : lane_count<float> / lane_count<double>;

/// One of those registers, of a component.
template <class Real, int Spins>
KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<double>> in_double(const SiteValues<Real, Spins>& values,
                                                          int c, int part) {
  if constexpr (double_registers<Real> == 1) {
    return {values[c].re, values[c].im};
  } else {
    constexpr int lanes = lane_count<double>;
    const auto* reals = reinterpret_cast<const Real*>(&values.reals[2 * c]) + part * lanes;
    return {load_converted<double, lanes>(reals),
            load_converted<double, lanes>(reals + lane_count<Real>)};
  }
}

template <int Parts>
KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<double>> sum_of(const Pair<Lanes<double>> (&parts)[Parts]) {
  return Parts == 1 ? parts[0] : parts[0] + parts[Parts - 1];
}

/// |y|^2
template <class Real, int Spins>
KOKKOS_FORCEINLINE_FUNCTION Lanes<double> site_norm(const SiteValues<Real, Spins>& y) {
  Pair<Lanes<double>> squares[double_registers<Real>] = {};
  for (int c = 0; c < 3 * Spins; ++c) {
    for (int part = 0; part < double_registers<Real>; ++part) {
      const Pair<Lanes<double>> value = in_double(y, c, part);
      squares[part].re += value.re * value.re;
      squares[part].im += value.im * value.im;
    }
  }
  const Pair<Lanes<double>> sum = sum_of(squares);
  return sum.re + sum.im;
}

/// conj(x) y
template <class Real, int Spins>
KOKKOS_FORCEINLINE_FUNCTION Pair<Lanes<double>> site_dot(const SiteValues<Real, Spins>& x,
                                                         const SiteValues<Real, Spins>& y) {
  Pair<Lanes<double>> dots[double_registers<Real>] = {};
  for (int c = 0; c < 3 * Spins; ++c) {
    for (int part = 0; part < double_registers<Real>; ++part) {
      dots[part].add_conjugate_product(in_double(x, c, part), in_double(y, c, part));
    }
  }
  return sum_of(dots);
}

KOKKOS_FORCEINLINE_FUNCTION double lane_sum(Lanes<double> value) {
  return reduce_lanes<double>(value, [](double a, double b) { return a + b; });
}

} // namespace tercet::lattice::detail
