// SPDX-License-Identifier: BSD-3-Clause

#pragma once

// Brings correlators to the host, and checks that double could hold them.

#include <tercet/core/detail/arch/strict_math.hpp>
#include <tercet/core/views.hpp>
#include <tercet/lattice/correlators.hpp>
#include <tercet/lattice/slices.hpp>

#include <algorithm>
#include <complex>

namespace tercet::lattice::detail {

/// The values in the order of their memory.
/// @throws Error if one is not finite.
inline std::vector<std::complex<double>> finite_values(const ExecutionSpace& exec,
                                                       const CorrelatorView& out) {
  const auto values = to_host(exec, out);
  require(std::ranges::all_of(values, [](auto z) { return is_finite(Kokkos::abs(z)); }),
          "the correlators overflow");
  return {values.begin(), values.end()};
}

/// The size of each time slice of a propagator, by its largest column.
inline std::vector<double> propagator_sizes(const ExecutionSpace& exec, const Partition& partition,
                                            const ConstPropagator& quark) {
  std::vector<double> sizes(partition.whole().t);
  for (int j = 0; j < 12; ++j) {
    std::ranges::transform(sizes, slice_sizes(exec, partition, quark.column(j / 3, j % 3)),
                           sizes.begin(), [](double a, double b) { return std::max(a, b); });
  }
  return sizes;
}

/// Throws an Error if the product of these propagators is too small for double on some slice.
inline void require_no_underflow(const ExecutionSpace& exec, const Partition& partition,
                                 const char* name, const std::vector<ConstPropagator>& factors) {
  std::vector<double> exponents(partition.whole().t);
  std::vector<double> sizes;
  for (const ConstPropagator& factor : factors) {
    sizes = propagator_sizes(exec, partition, factor);
    for (std::size_t t = 0; t < sizes.size(); ++t) {
      // A product with an exact zero loses nothing.
      exponents[t] += sizes[t] > 0 ? std::log10(sizes[t]) : 1e6;
    }
  }
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    require(exponents[t] >= -300, name, " would underflow in double at t = ", t,
            ", where the propagator has a size of ", sizes[t]);
  }
}

} // namespace tercet::lattice::detail
